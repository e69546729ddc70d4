"""Write rows as Parquet, one row group at a time."""

from collections.abc import Iterable, Iterator, Sequence

from scenthound.core.output.exporters import Export
from scenthound.errors import require_extra
from scenthound.plugins.export import rows

_GROUP_ROWS, _GROUP_CHARS = 20_000, 16 << 20


def write_pages(export: Export) -> int:
    return _write(export, rows.page_rows(export), (*rows.PAGE_COLUMNS, "markdown"))


def write_chunks(export: Export) -> int:
    return _write(export, rows.chunk_rows(export), rows.CHUNK_COLUMNS)


def _write(export: Export, source: Iterable[rows.Row], columns: Sequence[str]) -> int:
    require_extra("parquet", "pyarrow", needed_for="A Parquet export")
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        "published": pa.date32(),
        "fetched_at": pa.timestamp("us", tz="UTC"),
        "relevance": pa.float64(),
        "on_topic": pa.bool_(),
        "depth": pa.int32(),
        **dict.fromkeys(("authors", "headings", "reserved", "subjects"), pa.list_(pa.string())),
    }
    schema, count = (
        pa.schema([(name, types.get(name, pa.string())) for name in rows.with_op(export, columns)]),
        0,
    )
    with export.open() as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(source):
            writer.write_table(pa.Table.from_pylist(group, schema))
            count += len(group)
    return count


def _row_groups(source: Iterable[rows.Row]) -> Iterator[list[rows.Row]]:
    group: list[rows.Row] = []
    chars = 0
    for row in source:
        group.append(row)
        chars += len(str(row.get("text", "")))
        if len(group) >= _GROUP_ROWS or chars >= _GROUP_CHARS:
            yield group
            group, chars = [], 0
    if group:
        yield group
