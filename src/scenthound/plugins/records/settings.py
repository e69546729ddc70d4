"""The settings that say which records are read from pages."""

from collections.abc import Mapping

from scenthound.core.declaration import FIND, SettingsGroup, setting


class RecordSettings(SettingsGroup, section=FIND):
    preset: str | None = setting(
        None,
        "Collect records: researchers, reviews or forum.",
        syntax="name",
        choices=lambda: ("researchers", "reviews", "forum"),
        web=True,
        affects="topic",
    )
    fields: Mapping[str, str] = setting(
        {}, "Records of your own: a CSS selector for each field.", command=None, affects="topic"
    )
    each: str | None = setting(None, "The selector of what has one set of `fields`.", command=None)
    key: tuple[str, ...] = setting((), "The `fields` that identify an entry.", command=None)

    @property
    def sets_relevance(self) -> bool:
        return bool(self.preset or self.fields)
