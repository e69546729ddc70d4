"""The stored pages' ranks in their link graph, and that graph as a file."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import escape

import numpy as np
from sqlalchemy import select

from scenthound.core.focus.relevance import ON_TOPIC
from scenthound.core.folder import Folder
from scenthound.core.graph import Graph, hits, pagerank, weighted_pagerank
from scenthound.core.output.exporters import Export
from scenthound.core.pages import links
from scenthound.core.pages.standing import IS_ORIGINAL
from scenthound.core.storage.rows import rows_in
from scenthound.core.storage.schema import CURRENT, pages, urls, versions

_MENU_PAGES = 10  # a host with fewer shows no difference between a menu and a popular page
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GRAPHML_TYPES: dict[object, str] = {str: "string", float: "double", int: "int"}
LINK_COLUMNS = ("source", "target", "source_pagerank", "target_pagerank", "source_hub", "target_authority")


@dataclass(frozen=True, slots=True)
class RankedPage:
    url: str
    title: str
    relevance: float
    pagerank: float
    weighted_pagerank: float
    hub: float
    authority: float
    in_links: int
    out_links: int
    on_topic_links: int


class Ranking(NamedTuple):
    graph: Graph  # of the stored pages, without duplicates
    pages: list[RankedPage]  # in the graph's order

    def best(self, score: str, limit: int, offset: int = 0) -> list[RankedPage]:
        scored = (page for page in self.pages if getattr(page, score) > 0)
        return sorted(scored, key=lambda page: (-getattr(page, score), page.url))[offset : offset + limit]


def ranking_of(folder: Folder) -> Ranking:
    query = select(*pages.c["id", "host", "relevance"], urls.c.url, versions.c.title)
    query = query.select_from(pages).join(versions, CURRENT).join(urls, urls.c.id == pages.c.id)
    with folder.database.read() as db:
        graph = links.load(db, IS_ORIGINAL).graph(closed=True)
        rows = sorted(rows_in(db, query, pages.c.id, graph.ids.tolist()))
    relevance = np.array([row.relevance for row in rows], np.float64)
    hubs, authorities = hits(_without_menus(graph, [row.host for row in rows]), relevance)
    ranks = np.array([pagerank(graph), weighted_pagerank(graph), hubs, authorities]).T.round(12)
    counts = [graph.into(), graph.out_of(), graph.keeping(relevance[graph.targets] >= ON_TOPIC).out_of()]
    figures = zip(rows, ranks.tolist(), np.array(counts, np.int64).T.tolist(), strict=True)
    return Ranking(graph, [RankedPage(row.url, row.title, row.relevance, *a, *b) for row, a, b in figures])


def _without_menus(graph: Graph, hosts: list[str]) -> Graph:
    """A link that most pages of a host have recommends nothing, and would make every page a hub."""
    _, host, sizes = np.unique(np.array(hosts, object), return_inverse=True, return_counts=True)
    is_inner = host[graph.sources] == host[graph.targets]
    is_menu = (sizes[host] >= _MENU_PAGES) & (graph.keeping(is_inner).into() > sizes[host] / 2)
    return graph.keeping(~(is_inner & is_menu[graph.targets]))


def promote(folder: Folder, hubs: int) -> int:
    """Put the waiting links of the best hubs first in the queue, and count them."""
    ranking = ranking_of(folder)
    best = [page.url for page in ranking.best("hub", hubs)]
    with folder.database.write() as db:
        return links.promote(db, best)


def export_ranks(export: Export) -> int:
    nodes, _ = _exported_graph(export)
    return export.write_rows(map(asdict, nodes.values()), [field.name for field in fields(RankedPage)])


def export_links(export: Export) -> int:
    nodes, edges = _exported_graph(export)
    return export.write_rows((_link_row(nodes[a], nodes[b]) for a, b in edges), LINK_COLUMNS)


def export_graphml(export: Export) -> int:
    nodes, edges = _exported_graph(export)
    with export.open() as file:
        _write_graphml(file, nodes, edges)
    return len(nodes)


def _exported_graph(export: Export) -> tuple[dict[int, RankedPage], Iterator[tuple[int, int]]]:
    """Return the pages to export and the links among them. The ranks are those of the whole graph."""
    graph, ranked = ranking_of(export.folder)
    is_kept = np.array([export.all or page.relevance >= ON_TOPIC for page in ranked], bool)
    graph = graph.keeping(is_kept[graph.sources] & is_kept[graph.targets])
    nodes = {at: ranked[at] for at in np.flatnonzero(is_kept).tolist()}
    return nodes, zip(graph.sources, graph.targets, strict=True)


def _link_row(source: RankedPage, target: RankedPage) -> dict[str, object]:
    values = (source.url, target.url, source.pagerank, target.pagerank, source.hub, target.authority)
    return dict(zip(LINK_COLUMNS, values, strict=True))


def _write_graphml(file: BinaryIO, nodes: dict[int, RankedPage], edges: Iterator[tuple[int, int]]) -> None:
    file.write(
        b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for field in fields(RankedPage):
        name, kind = field.name, _GRAPHML_TYPES[field.type]
        file.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'.encode())
    file.write(b'<graph edgedefault="directed">\n')
    for number, page in nodes.items():
        data = "".join(
            f'<data key="{name}">{escape(str(value))}</data>' for name, value in asdict(page).items()
        )
        file.write(f'<node id="n{number}">{_NOT_XML.sub(" ", data)}</node>\n'.encode())
    file.writelines(f'<edge source="n{source}" target="n{target}"/>\n'.encode() for source, target in edges)
    file.write(b"</graph>\n</graphml>\n")
