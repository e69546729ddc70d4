"""The table of the forms that were met, with their query plans."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

from scenthound.core.storage.columns import counter, key, partial_index, required

metadata = MetaData()

forms = Table(
    "forms",
    metadata,
    key("key", Text),
    required("host", Text),
    required("page", BigInteger),
    required("verdict", Text),
    required("note", LargeBinary),
    Column("allowed", Boolean),
    Column("given", Text),
    Column("query_limit", Integer),
    Column("plan", LargeBinary),
    counter("records"),
    required("worth", Double, "0"),
    Column("is_due", Boolean),  # true or NULL: its plan may have something to ask
    Index("forms_by_host", "host"),
    partial_index("due_forms", "is_due", "is_due"),
)
