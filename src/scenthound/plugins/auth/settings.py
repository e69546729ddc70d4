"""The settings that name files of credentials. The credentials themselves are never settings."""

import os

from scenthound.core.declaration import REQUEST, SettingsGroup, setting

_VARIABLES = [f"SCENTHOUND_{name}" for name in ("COOKIES", "CREDENTIALS", "USER", "HEADERS", "FORM")]


class AuthSettings(SettingsGroup, section=REQUEST):
    cookies: str | None = setting(None, "Cookies exported from a browser.", syntax="path")
    credentials: str | None = setting(None, "Headers, passwords or a sign-in form, by host.", syntax="path")

    @property
    def may_sign_in(self) -> bool:
        return bool(self.cookies or self.credentials) or any(map(os.environ.get, _VARIABLES))
