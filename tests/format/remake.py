"""Write the revision and the sample collection of the format that `schema.REVISION` names.

usage: python -m tests.format.remake

Never run it for a format that has been released: raise `REVISION` first.
"""

import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from scenthound import Collection
from scenthound.core.registry import installed_plugins
from scenthound.core.storage import migrations, schema
from tests.crawling import page
from tests.loopback import Reply, Site, html

SAMPLES = Path(__file__).parent

REVISION = '''"""Format {revision}."""

import sqlalchemy as sa
from alembic import op

revision = {revision!r}
down_revision = {earlier!r}


def upgrade() -> None:
{steps}
'''
FORM = '<form action="/search" role="search"><input type="search" name="q"><button>Search</button></form>'
PROFILE = (
    "<title>Ada Moss | University of Leeds</title><main><h1>Ada Moss</h1><p>Professor</p>"
    "<p>Department of Zoology</p><h2>About</h2><p>I received my PhD from IISc. I work on terns.</p></main>"
    "<footer>© University of Leeds, Leeds LS2 9JT, United Kingdom</footer>"
)


def write_revision():
    """The steps from the revision before to the declared schema, as Alembic sees them."""
    versions = migrations.SCRIPTS / "versions"
    file = versions / f"{schema.REVISION}.py"
    file.unlink(missing_ok=True)
    earlier = max((each.stem for each in versions.glob("*.py")), default=None)
    with create_engine("sqlite://").begin() as db:
        if earlier:
            command.upgrade(migrations.configuration(db), earlier)
        declared = [schema.metadata, *installed_plugins().hook.register_tables()]
        found = produce_migrations(MigrationContext.configure(db), declared).upgrade_ops
    code = render_python_code(found, render_as_batch=bool(earlier))
    steps = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    file.write_text(REVISION.format(revision=schema.REVISION, earlier=earlier, steps=steps))
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", file], check=True)


def fill(folder, site):
    records = [(f"/record/{n}", f"Ringed tern {n}") for n in range(3)]
    site.routes = {
        "/": page("home", "/terns", "/gone", ("/people/ada", "Ada Moss"), ("/catalogue", "Catalogue")),
        "/terns": page("terns", says="The colony has 40 nests."),
        "/gone": page("gone"),
        "/people/ada": PROFILE,
        "/catalogue": html("Catalogue", "Search the ringed terns.") + FORM,
        "/search": html("Search results", "3 results", records) + FORM,
    } | {path: page(path, says=name) for path, name in records}
    settings = {"preset": "researchers", "forms": True, "delay": 0, "processes": 0}
    with Collection.create(folder, [site.url()], **settings) as collection:
        collection.crawl()
        collection.teaching.label(site.url("/terns"), wanted=True)
        (ada,) = collection.people.search()
        collection.people.correct(ada.id, email="ada@example.org")
        collection.alerts.add("colony")
        site.routes |= {"/terns": page("terns", says="The colony has 50 nests."), "/gone": Reply("", 410)}
        collection.refresh(all=True)
        collection.export(folder.parent / "export.jsonl", all=True)


def write_sample():
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        fill(Path(scratch, "collection"), site)
        with zipfile.ZipFile(SAMPLES / f"{schema.REVISION}.zip", "w", zipfile.ZIP_DEFLATED) as packed:
            for file in sorted(Path(scratch).rglob("*")):
                if file.is_file() and file.suffix != ".lock":
                    packed.write(file, file.relative_to(scratch))


if __name__ == "__main__":
    write_revision()
    write_sample()
