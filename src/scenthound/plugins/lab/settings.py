"""The setting that stops a crawl at a share of PageRank."""

from scenthound.core.declaration import STOP, SettingsGroup, Share, setting


class LabSettings(SettingsGroup, section=STOP):
    rank_share: Share | None = setting(
        None, "Stop when this share of the seeds' PageRank is sure to be held.", syntax="share"
    )
