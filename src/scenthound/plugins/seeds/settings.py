"""The settings of seed discovery."""

from scenthound.core.declaration import GO, SettingsGroup, setting


class SeedSettings(SettingsGroup, section=GO):
    searxng: str | None = setting(
        None, "When good links run out, search this SearXNG instance for more.", syntax="url"
    )
