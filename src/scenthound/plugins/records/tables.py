"""The table of what a preset read on each page."""

from sqlalchemy import Column, Double, Index, LargeBinary, MetaData, Table, Text

from scenthound.core.storage.columns import key, required

metadata = MetaData()

readings = Table(
    "readings",
    metadata,
    key("page"),
    required("recipe", Text),
    required("read_at", Double),
    Column("reading", LargeBinary),
    Index("readings_by_time", "read_at"),
)
