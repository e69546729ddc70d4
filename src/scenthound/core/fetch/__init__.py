"""Everything that talks to the web. The browser is imported from `fetch.browser` when it is wanted."""

from scenthound.core.fetch.agent import agent_string
from scenthound.core.fetch.client import MAX_BODY_BYTES, TIMEOUT_S, Client

__all__ = ["MAX_BODY_BYTES", "TIMEOUT_S", "Client", "agent_string"]
