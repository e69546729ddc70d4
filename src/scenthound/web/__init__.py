"""The shell of the web app: access control, the base template, and the parts that pages share.

Plugins bring their pages, and the same under /api/v1 for programs, through the `register_routes` hook.
Routes call `Collection` and hold no logic.
"""

from scenthound.web.access import Access
from scenthound.web.app import create_app
from scenthound.web.context import Opened
from scenthound.web.rendering import go_to, render
from scenthound.web.routing import MenuItem, Routes
from scenthound.web.server import Server

__all__ = ["Access", "MenuItem", "Opened", "Routes", "Server", "create_app", "go_to", "render"]
