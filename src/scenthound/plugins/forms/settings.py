"""The settings of search forms."""

from scenthound.core.declaration import GO, SettingsGroup, setting


class FormSettings(SettingsGroup, section=GO):
    forms: bool = setting(False, "Query search forms for the pages behind them.", web=True)
