"""The hooks that let a crawl sign in."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl
from scenthound.plugins.auth.settings import AuthSettings

if TYPE_CHECKING:
    from scenthound.core.engine.middleware import Middleware, WorkerContext
    from scenthound.core.fetch.credentials import Credentials
    from scenthound.settings import Settings


@hookimpl
def register_settings() -> type[AuthSettings]:
    return AuthSettings


@hookimpl
def check_settings(settings: "Settings") -> None:
    load_credentials(settings)


@hookimpl
def load_credentials(settings: "Settings") -> "Credentials | None":
    from scenthound.plugins.auth.credentials import UserCredentials

    return UserCredentials.of(settings) or None


@hookimpl
def fetch(worker: "WorkerContext") -> "Middleware | None":
    from scenthound.plugins.auth.credentials import UserCredentials
    from scenthound.plugins.auth.middleware import SigningIn

    credentials = worker.credentials
    return SigningIn(worker, credentials) if isinstance(credentials, UserCredentials) else None
