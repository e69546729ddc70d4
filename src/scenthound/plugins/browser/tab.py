"""One page in Chromium: let it draw itself, scroll it, work its "more" controls, and read its markup."""

import asyncio
import contextlib
import html
import time
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Page

from scenthound.plugins.browser.relay import Relay

# These times are the page's own: they stand still while it waits for the gate.
MAX_RENDER_S = 30.0
MAX_SETTLE_S = 4.0  # a page with a clock or a carousel never comes to rest
QUIET_S = 0.3
MAX_EXPANSIONS = 30  # scrolls to the end, each with one press of a "more" control
MIN_GROWTH_CHARS = 40  # less than this, with no request made, is a ticker and not a feed
MAX_MARKUP_CHARS = 16 << 20

_TICK_S = 0.05
_SCRIPT = files(__package__).joinpath("page.js").read_text(encoding="utf-8")


class Tab:
    def __init__(self, context: BrowserContext, relay: Relay) -> None:
        self._context, self._relay = context, relay
        self._spent_s = 0.0
        self._markup: str | None = None

    async def render(self, url: str) -> str | None:
        """The markup as it last stood. A page that hangs or crashes later keeps what it had shown."""
        work = asyncio.create_task(self._work(url))
        try:
            while not work.done() and self._spent_s < MAX_RENDER_S:
                before = time.monotonic()
                await asyncio.wait([work], timeout=_TICK_S)
                if not self._relay.is_waiting:
                    self._spent_s += time.monotonic() - before
            if work.done():
                work.result()
        finally:
            work.cancel()
        links = "".join(f'<a href="{html.escape(target)}"></a>' for target in self._relay.departures)
        return self._markup and self._markup + links

    async def _work(self, url: str) -> None:
        # The last two are what comes of a page that has replaced our script's functions.
        with contextlib.suppress(Error, TypeError, ValueError):
            await self._context.add_init_script(_SCRIPT)
            await self._context.route("**/*", self._relay.handle)
            page = await self._context.new_page()
            await page.goto(url, wait_until="commit", timeout=0)
            fullest = await self._settle(page)
            await self._read(page)
            for _ in range(MAX_EXPANSIONS):
                requests = self._relay.requests
                has_pressed = await page.evaluate("__scenthound.expand()")
                size = await self._settle(page)
                growth, fullest = size - fullest, max(size, fullest)
                if growth > 0:  # a control may also take content away
                    await self._read(page)
                is_fed = growth >= (1 if self._relay.requests > requests else MIN_GROWTH_CHARS)
                if not (is_fed or has_pressed):
                    return

    async def _settle(self, page: Page) -> int:
        """Wait until the page is at rest, and return a measure of its content."""
        began = changed_at = self._spent_s
        last = None
        while True:
            await asyncio.sleep(_TICK_S)
            if self._relay.is_waiting:
                continue
            size, is_busy = await page.evaluate("__scenthound.state()")
            if is_busy or (size, self._relay.requests) != last:
                last, changed_at = (size, self._relay.requests), self._spent_s
            if self._spent_s >= min(changed_at + QUIET_S, began + MAX_SETTLE_S):
                return int(size)

    async def _read(self, page: Page) -> None:
        markup = await page.evaluate("limit => __scenthound.markup(limit)", MAX_MARKUP_CHARS)
        if isinstance(markup, str):
            self._markup = markup
