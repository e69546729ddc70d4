"""The settings of the researchers preset."""

from scenthound.core.declaration import SettingsGroup, setting


class PeopleSettings(SettingsGroup, section="For --preset researchers"):
    institutions: str | None = setting(None, "A table of more institutions.", syntax="path")
    words: str | None = setting(None, "More titles, cues and weights, in TOML.", syntax="path")
    names: str | None = setting(None, "Names whose links are fetched first.", syntax="path")
    ror: str | None = setting(None, "A ROR data dump, as ZIP or JSON.", syntax="path")
    seed_countries: tuple[str, ...] = setting(
        (),
        "Start from this country's universities in the --ror dump.",
        option="--seeds-in",
        metavar="COUNTRY",
        affects="seeds",
    )
