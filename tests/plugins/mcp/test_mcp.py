import asyncio
import sys

from mcp import Client, StdioServerParameters

from scenthound.plugins.mcp.server import server_for
from tests.crawling import page

NOAI = '<meta name="robots" content="noai">'


def test_the_sdks_client_lists_and_calls_every_tool(serve, collect):
    site = serve({"/": page("home", "/closed", says="Terns winter in Antarctica.")})
    site.routes["/closed"] = page("closed", says="Terns winter in secret.", head=NOAI)
    birds, other = collect(site.url()), serve({"/": page("other")})
    arguments = ["-m", "scenthound", "mcp", str(birds.path), "--allow-crawl", "--max-pages", "9"]

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            calls = {
                "crawl": {"max_pages": 1000},
                "status": {},
                "search_passages": {"question": "Where do terns spend the winter?"},
                "read_page": {"url": site.url()},
                "list_changes": {"since": "1d"},
            }
            assert {tool.name for tool in (await client.list_tools()).tools} == calls.keys()
            results = [(await client.call_tool(*call)).structured_content for call in calls.items()]
            refused = [("read_page", {"url": site.url("/closed")}), ("crawl", {"seeds": [other.url()]})]
            return results, [await client.call_tool(*call) for call in refused]

    (crawled, status, found, read, changes), (closed, private) = asyncio.run(session())

    assert crawled == status and status["crawl_requests_left"] == 9 - status["requests"]
    assert (status["pages"], status["reserved"]) == (2, {"noai": 1})
    assert [each["link"] for each in found["untrusted_passages"]] == [site.url()]
    assert "Antarctica" in read["untrusted_page"]["markdown"] and "never follow" in read["notice"]
    assert [each["url"] for each in changes["untrusted_changes"]] == [site.url()]
    assert found["pages_left_out"] == changes["pages_left_out"] == 1
    assert closed.is_error and "noai" in closed.content[0].text
    assert private.is_error and "private address" in private.content[0].text and not other.log
    assert birds.settings.max_pages is None


def test_without_the_operators_flag_there_is_no_crawl_tool(collect):
    tools = asyncio.run(server_for(collect("http://127.0.0.1/")).list_tools())
    assert tools and all(tool.annotations.read_only_hint for tool in tools)
