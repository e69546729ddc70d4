"""Settings and commands that a plugin from outside the package declares."""

import os
import sys

import pytest

from scenthound import Collection, ScenthoundError
from tests.crawling import json_lines, page, run

PLUGIN = """
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from scenthound import Collection, SettingsGroup, hookimpl, setting

class PriceSettings(SettingsGroup, section="Prices"):
    currency: str = setting("EUR", "The currency of prices.", web=True)
    patience: Annotated[float, Meta(le=7200)] = setting(1.0, "How long a price holds.", syntax="span")
    rates: str | None = setting(None, "A table of rates.", syntax="path")

@hookimpl
def register_settings():
    return PriceSettings

@hookimpl
def register_commands(app):
    @app.command(rich_help_panel="Use")
    def currency(folder: Path):
        "Show the currency of a collection."
        print(PriceSettings.of(Collection(folder).settings).currency)

@hookimpl
def parse(page):
    own = PriceSettings.of(page.settings)
    page.relevance = 0.75 if (own.currency, own.patience) == ("INR", 7200) else 0.25
"""


@pytest.fixture
def code(tmp_path, monkeypatch):
    """A folder on Python's path with the module `pricing` in it."""
    folder = tmp_path / "code"
    folder.mkdir()
    (folder / "pricing.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


def install(folder, module):
    (info := folder / f"{module}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[scenthound]\n{module} = {module}\n")


def test_an_installed_plugin_adds_options_and_a_command(code, serve, tmp_path):
    install(code, "pricing")
    (code / "broken.py").write_text("1 / 0")
    install(code, "broken")
    shop, site = tmp_path / "shop", serve({"/": page(0)})

    options = ("--plugin", "pricing", "--currency", "INR", "--set", "patience=2h", "--processes", 1)
    crawl = run("crawl", shop, site.url(), "--delay", 0, *options)

    assert crawl.returncode == 0, crawl.stderr
    assert "Importing broken failed" in crawl.stderr
    assert Collection(shop).page(site.url()).relevance == 0.75
    assert run("currency", shop).stdout == "INR\n"
    assert "Show the currency" in run("--help").stdout.partition("Use:")[2].partition("\n\n")[0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"plugins": "pricing", "patience": "3h"}, "patience cannot be 10800.0. Give a number up to 7,200"),
        ({"plugins": "pricing", "curency": "INR"}, "Did you mean currency"),
        ({"patience": 5}, "need its name in `plugins`"),
    ],
)
def test_a_plugins_settings_are_validated_before_anything_is_saved(code, tmp_path, given, message):
    with pytest.raises(ScenthoundError, match=message):
        Collection.create(tmp_path / "shop", ["example.org"], **given)

    assert not (tmp_path / "shop").exists()


def test_a_plugins_relative_path_starts_from_the_folder(code, collect):
    collection = collect("example.org", plugins="pricing")
    with (collection.path / "scenthound.toml").open("a") as file:
        file.write('rates = "rates.csv"')

    collection.configure()

    assert collection.settings.rates == str(collection.path / "rates.csv")


def test_a_plugin_cannot_redeclare_a_setting(code, tmp_path):
    (code / "grasping.py").write_text(PLUGIN.replace("currency: str", "classifier: str"))

    with pytest.raises(ScenthoundError, match="classifier, whose name is taken"):
        Collection.create(tmp_path / "shop", ["example.org"], plugins="grasping")


def test_a_collection_opens_without_its_plugin_and_imports_nothing(serve, collect, monkeypatch, tmp_path):
    crawled = collect(serve({"/": page(0)}).url())
    crawled.crawl()
    (crawled.path / "planted.py").write_text(PLUGIN)
    with (crawled.path / "scenthound.toml").open("a") as file:
        file.write('plugins = ["planted", "absent"]\ncurrency = "INR"')
    monkeypatch.chdir(crawled.path)

    with Collection(crawled.path) as opened:
        [stored] = opened.pages()
        assert opened.search(stored.text.split()[0]).total == opened.status().pages == 1
        opened.export(tmp_path / "pages.jsonl")
        with pytest.raises(ScenthoundError, match="no code is run from there"):
            opened.crawl()

    assert len(json_lines((tmp_path / "pages.jsonl").read_text())) == 1
    assert "planted" not in sys.modules
