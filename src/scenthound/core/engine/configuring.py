"""From what a caller gives to settings that are checked, and safe to write down."""

import logging
from collections.abc import Mapping
from typing import Any

from scenthound.core.folder import Folder
from scenthound.core.settings_file import plain_values as plain_values
from scenthound.core.suppression import Suppressions
from scenthound.errors import ScenthoundError
from scenthound.plugins.cluster.moving import archive_address, check_relocation, check_unused
from scenthound.plugins.refresh.aims import AIMS
from scenthound.settings import Settings, is_url

_log = logging.getLogger(__name__)


def create(folder: Folder, given: Mapping[str, Any]) -> None:
    folder.check_vacant()
    settings = _checked(folder, Settings(), given)
    check_unused(folder, settings)
    folder.save(settings)


def configured(folder: Folder, given: Mapping[str, Any]) -> Settings:
    before = folder.settings()
    after = _checked(folder, before, given)
    if (before.database, before.archive) != (after.database, after.archive):
        check_relocation(folder, before, after)
    return after


def _checked(folder: Folder, before: Settings, given: Mapping[str, Any]) -> Settings:
    from scenthound.core.engine.startup import check

    changes = plain_values(given)
    if isinstance(topic := changes.get("topic"), str) and not topic.strip():
        raise ScenthoundError("The topic is empty. Give it a few nouns, or leave it out to want any page.")
    if isinstance(archive := changes.get("archive"), str):
        changes["archive"] = archive_address(archive)
    if any(changes.get(name) for name in AIMS):
        changes = dict.fromkeys(AIMS) | changes
    if isinstance(seeds := changes.get("seeds") or [], list):
        changes["seeds"] = [*before.seeds, *seeds]
    settings = folder.remember_password(before.changed(changes))
    if changes.get("seed_countries"):
        from scenthound.plugins.records.presets import seeds_by_country

        settings = settings.changed({"seeds": [*settings.seeds, *seeds_by_country(settings)]})
    settings = _without_forgotten(settings, before)
    check(settings)
    return settings


def _without_forgotten(settings: Settings, before: Settings) -> Settings:
    """Leave out new seeds and examples that were forgotten. A script may go on giving them."""
    covers, changes = Suppressions(settings.forgotten).covers, {}
    for name in ("seeds", "examples", "counterexamples", "guarded_urls") if settings.forgotten else ():
        given, known = getattr(settings, name), set(getattr(before, name))
        changes[name] = [each for each in given if each in known or not (is_url(each) and covers(each))]
        if (dropped := len(given) - len(changes[name])) and name != "guarded_urls":
            _log.warning("%d of the %s were forgotten, and are not requested.", dropped, name)
    return settings.changed(changes) if changes else settings
