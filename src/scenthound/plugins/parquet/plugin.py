"""The hook that adds the Parquet formats."""

from typing import TYPE_CHECKING

from scenthound.hooks import hookimpl

if TYPE_CHECKING:
    from scenthound.core.output.exporters import Exporter


@hookimpl
def register_exporters() -> "list[Exporter]":
    from scenthound.core.output.exporters import Exporter
    from scenthound.plugins.parquet.writer import write_chunks, write_pages

    return [
        Exporter(
            "parquet",
            (".parquet",),
            write_pages,
            title="Parquet",
            description="A page to a row, with typed columns, for DuckDB, pandas or Spark.",
            supports_since=True,
        ),
        Exporter(
            "parquet-chunks",
            (".chunks.parquet",),
            write_chunks,
            title="Parquet chunks",
            description="A passage to a row, with typed columns.",
            unit="chunk",
            supports_since=True,
        ),
    ]
