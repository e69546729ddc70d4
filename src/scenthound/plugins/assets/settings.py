"""The setting that turns on the archiving of assets."""

from scenthound.core.declaration import GO, SettingsGroup, setting


class AssetSettings(SettingsGroup, section=GO):
    assets: bool = setting(
        False, "Also archive pages' images, style sheets, fonts and scripts, from any host.", web=True
    )
