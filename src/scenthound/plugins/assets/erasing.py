"""Erases the assets that are forgotten, and those that only forgotten pages needed."""

from collections import defaultdict

from sqlalchemy import select

from scenthound.core.folder import Folder
from scenthound.core.pages.erasure import Erasure, delete_where
from scenthound.plugins.assets import scanning
from scenthound.plugins.assets.folding import fold_images
from scenthound.plugins.assets.tables import asset_links, assets, page_assets, page_images, scanned_pages
from scenthound.plugins.forget.warc import erase


def erase_assets(folder: Folder, erasure: Erasure) -> None:
    """Blank the records first and delete the rows last, so that it is safe to repeat."""
    max_bytes = folder.settings().max_bytes
    if scanning.adopt_files(folder, max_bytes):
        scanning.scan_pages(folder, max_bytes)
    with folder.database.read() as db:
        needed = {asset for page, asset in db.execute(select(page_assets)) if page not in erasure.ids}
        links = defaultdict(list)
        for source, target in db.execute(select(asset_links)):
            links[source].append(target)
        frontier = list(needed)
        for source in frontier:
            frontier += (new := set(links[source]) - needed)
            needed |= new
        rows = db.execute(select(*assets.c["id", "url", "file", "start"]))
        doomed = [row for row in rows if row.id not in needed or erasure.suppressions.covers(row.url)]
    offsets = defaultdict(set)
    for row in doomed:
        offsets[row.file].add(row.start)
    for file, size in folder.archive.sizes().items() if doomed else ():
        if file in offsets:
            erase(folder.archive, file, size, erasure.suppressions.covers, also=offsets[file])
    ids = [row.id for row in doomed]
    with folder.database.write() as db:
        for table in (page_assets, page_images, scanned_pages):
            delete_where(db, table.c.page, erasure.ids)
        for column in (assets.c.id, page_assets.c.asset, page_images.c.asset, *asset_links.c):
            delete_where(db, column, ids)
    fold_images(folder.database)
