"""The built-in export formats."""

from scenthound.core.files.rows import write_rows
from scenthound.core.output.exporters import FOLDER, Export, Exporter
from scenthound.plugins.export import rows
from scenthound.plugins.export.markdown import write_markdown_folder
from scenthound.plugins.export.warc import export_wacz, export_warc


def _write_jsonl(export: Export) -> int:
    return write_rows(rows.page_rows(export), export.path, "jsonl")


def _write_csv(export: Export) -> int:
    columns = rows.with_op(export, rows.PAGE_COLUMNS)
    return write_rows(rows.page_rows(export, with_markdown=False), export.path, "csv", columns)


def _write_chunks(export: Export) -> int:
    return export.write_rows(rows.chunk_rows(export), rows.with_op(export, rows.CHUNK_COLUMNS))


def _write_markdown(export: Export) -> int:
    return write_markdown_folder(rows.page_rows(export), export.path)


def _write_skipped(export: Export) -> int:
    return export.write_rows(rows.skipped_rows(export), rows.SKIPPED_COLUMNS)


EXPORTERS = (
    Exporter(
        "jsonl",
        (".jsonl", ".ndjson"),
        _write_jsonl,
        title="JSON Lines",
        description="A page to a line, with its text, its Markdown and where it came from.",
        supports_since=True,
    ),
    Exporter(
        "csv",
        (".csv",),
        _write_csv,
        title="CSV",
        description="A page to a row, for a spreadsheet.",
        supports_since=True,
    ),
    Exporter(
        "chunks",
        (".chunks.jsonl", ".chunks.csv"),
        _write_chunks,
        title="Chunks",
        description="Passages under their headings, for retrieval and embedding.",
        unit="chunk",
        supports_since=True,
    ),
    Exporter(
        "markdown",
        (FOLDER,),
        _write_markdown,
        title="Markdown",
        description="A file for each page, in a ZIP file.",
        unit="file",
    ),
    Exporter(
        "warc",
        (".warc.gz", ".warc"),
        export_warc,
        title="WARC",
        description="The whole archive: every request and response.",
    ),
    Exporter(
        "wacz",
        (".wacz",),
        export_wacz,
        title="WACZ",
        description="The whole archive, packed for replay in a browser.",
    ),
    Exporter(
        "skipped",
        (".skipped.csv", ".skipped.jsonl"),
        _write_skipped,
        title="Left out",
        description="Each URL that is not in the export, and why.",
        unit="URL",
    ),
)
