import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from scenthound import ScenthoundError
from scenthound.cli.help import SECTIONS
from scenthound.cli.root import app
from tests.crawling import command, json_lines, page, prose, run, tree_site
from tests.loopback import Reply, html


def ask_here(*arguments):
    """Run a command in this process, which is quicker."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_main_job_from_crawl_to_export(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    terns = html("Terns \x1b[31m", f"The arctic tern is a bird that nests by the sea. {prose(1, 9)}")
    site = serve({"/": page(0, "/terns", "/gone"), "/terns": terns})
    (tmp_path / "seeds.csv").write_text(f"name;URL\r\nHome;{site.url()}\r\n", encoding="utf-8-sig")

    def ask(*arguments):
        done = ask_here(*arguments)
        assert done.exit_code == 0, done.stderr
        return done

    crawl = run(
        "crawl", "birds", "--seeds", "seeds.csv", "--keyword", "bird:2", "--keyword", "tern", "--delay", 0
    )
    assert (crawl.returncode, crawl.stdout) == (0, "")
    assert "2 pages, 1 on topic" in crawl.stderr
    assert "scenthound search birds" in crawl.stderr
    assert "HTTP 404 (1)" in ask("status", "birds").stdout
    assert json_lines(ask("status", "birds", "--json").stdout)[0]["requests"] == 4  # with /sitemap.xml
    hits = ask("search", "birds", '"arctic tern"').stdout
    assert "**arctic" in hits
    assert "\x1b" not in hits
    assert "No page" in ask("search", "birds", "tern", "-the").stderr
    assert "(seed)" in ask("explain", "birds", site.url("/terns")).stdout
    assert [row["url"] for row in json_lines(ask("export", "birds", "-o", "-").stdout)] == [
        site.url("/terns")
    ]


def test_a_crawl_that_finds_nothing_says_why(serve, tmp_path):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")})

    done = run("crawl", tmp_path / "none", site.url())

    assert done.returncode == 0
    assert f"disallowed by {site.url('/robots.txt')}" in done.stderr


def test_all_bad_seeds_are_named_at_once_and_no_folder_is_made(tmp_path):
    (tmp_path / "seeds.txt").write_text("example.org\nhttp://[\nexample.com\nftp://example.net\n")

    done = run("crawl", "birds", "--seeds", "seeds.txt", cwd=tmp_path)

    assert done.returncode == 1
    assert re.findall(r"line (\d)", done.stderr) == ["2", "4"]
    assert not (tmp_path / "birds").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("https://example.org/ https://example.net/", "first argument is the folder"),
        ("example.org --topic birds", "a folder and then the seeds"),
        ("birds example.org --topic arctic tern", '--topic "arctic tern"'),
        ("birds example.org --delay fast", "delay: 'fast' is not a span"),
        ("birds example.org --reset max-page", "Did you mean max_pages"),
    ],
)
def test_a_mistake_is_named_and_no_folder_is_made(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(ScenthoundError, match=message):
        ask_here("crawl", *arguments.split())

    assert list(tmp_path.iterdir()) == []


def test_a_spent_budget_is_explained_and_can_be_lifted(serve, collect):
    collection = collect(serve(tree_site(5)).url())
    collection.crawl(max_pages=2)

    assert "counts the requests of all runs" in ask_here("crawl", collection.path).stderr
    assert json_lines(ask_here("status", collection.path, "--json").stdout)[0]["stop"] == "max_pages"
    assert "5 pages" in ask_here("crawl", collection.path, "--reset", "max-pages").stderr
    assert "scenthound refresh" in ask_here("crawl", collection.path).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_one_live_line_that_is_wiped_before_the_summary(serve, collect):
    collection = collect(serve(tree_site(5)).url())
    ours, theirs = os.openpty()

    with (
        subprocess.Popen(command("crawl", collection.path), stderr=theirs),
        os.fdopen(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while piece := screen.read(4096):
                shown += piece

    assert re.match(rb"(\r\d+ pages?, .* requests/s, \d+ waiting *)+\r +\rStopped because", shown)


def test_help_is_grouped_by_task_and_loads_no_heavy_library():
    done = run("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})

    assert re.findall(r"^(\w.*):$", done.stdout, re.MULTILINE) == [*SECTIONS, "Options", "Examples"]
    assert not re.findall(r"\| +(sqlalchemy|numpy|aiohttp|fastapi|rich)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("line", "offered"),
    [("crawl birds --max-p", "--max-pages --max-pages-per-host"), ("crawl birds --scope p", "prefix")],
)
def test_a_shell_can_complete_options_and_their_values(line, offered):
    typed = {"COMP_WORDS": f"scenthound {line}", "COMP_CWORD": str(len(line.split()))}

    done = run(env=os.environ | typed | {"_SCENTHOUND_COMPLETE": "complete_bash"})

    assert done.stdout.split() == offered.split()


def test_the_demo_beats_breadth_first_and_shows_a_search(tmp_path):
    done = run("demo", cwd=tmp_path)

    found = dict(re.findall(r"^(learned|breadth-first) +\d+ +(\d+)", done.stdout, re.MULTILINE))
    assert int(found["learned"]) > 2 * int(found["breadth-first"])
    assert "**Content-Type**" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_crawl_and_refresh_print_their_results_as_json(serve, tmp_path):
    site = serve({"/": page(0, "/1"), "/1": page(1)})

    crawled = ask_here("crawl", tmp_path / "c", site.url(), "--delay", 0, "--processes", 0, "--json")
    site.routes["/1"] = page(1, says="Now with a sentence on the colony of terns.")
    refreshed = ask_here("refresh", tmp_path / "c", "--all", "--json")

    assert [row["pages"] for row in json_lines(crawled.stdout)] == [2]
    assert [row["changed"] for row in json_lines(refreshed.stdout)] == [1]
