"""The values that a shell offers after an option. They are loaded only when it asks."""

from typing import get_args, get_type_hints


def settings() -> list[str]:
    from scenthound.settings import Settings

    return [name.replace("_", "-") for name in Settings.__struct_fields__]


def scopes() -> list[str]:
    return _values_of("scope")


def renderings() -> list[str]:
    return _values_of("render")


def strategies() -> list[str]:
    from scenthound.core.focus.strategies import strategies as known

    return list(known())


def formats() -> list[str]:
    from scenthound.core.output.exporters import exporters

    return list(exporters())


def _values_of(setting: str) -> list[str]:
    from scenthound.settings import Settings

    return list(get_args(get_type_hints(Settings)[setting]))
