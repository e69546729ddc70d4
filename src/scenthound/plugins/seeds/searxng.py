"""SearXNG's search API: https://docs.searxng.org/dev/search_api.html"""

from collections.abc import AsyncIterator

import msgspec

from scenthound.core.urls import normalize, resolve
from scenthound.errors import ScenthoundError
from scenthound.plugins.seeds.merging import SearchResult
from scenthound.plugins.seeds.service import Service, ServiceError

_ADVICE = {
    403: "does not offer JSON. Add json to search.formats in its settings.yml, or name another instance.",
    429: "limits requests for JSON. Try later, or use your own instance with its limiter off.",
}


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Payload(msgspec.Struct):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []  # each with its error


async def search(service: Service, address: str, query: str, *, pages: int) -> AsyncIterator[SearchResult]:
    """Yield results until a page has no new one: the API marks no last page, and some engines repeat."""
    url = f"{address.partition('?')[0].rstrip('/').removesuffix('/search')}/search"
    seen: set[str] = set()
    for number in range(1, pages + 1):
        try:
            payload = await service.get(url, {"q": query, "format": "json", "pageno": number}, _Payload)
        except ServiceError as error:
            if error.status in _ADVICE:
                raise ScenthoundError(f"{service.name} {_ADVICE[error.status]}") from None
            raise
        if not seen and not payload.results and payload.unresponsive_engines:
            troubles = ", ".join(": ".join(engine) for engine in payload.unresponsive_engines)
            raise ScenthoundError(f"The engines of {service.name} failed ({troubles}). Try later.")
        results = {resolve(each.url or "") or "": each for each in payload.results}
        new = [found for found in results if found not in seen and normalize(found)]
        if not new:
            return
        seen.update(new)
        for found in new:
            yield SearchResult(found, results[found].title or "", results[found].content or "")
