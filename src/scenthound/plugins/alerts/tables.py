"""The tables of standing queries and their matches."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    MetaData,
    Table,
    Text,
    text,
)

from scenthound.core.storage.columns import counter, key, required, serial

metadata = MetaData()

alerts = Table(
    "alerts",
    metadata,
    serial("id"),
    required("query", Text),
    required("created_at", Double),
    required("keywords", Text),  # those that it added to the settings, one a line
    required("seen", BigInteger),  # the last change that it was matched against
    Column("webhook", Text),
    required("allow_private", Boolean),
    counter("sent"),  # the last match that the webhook took
    counter("failures"),
    Column("retry_at", Double, nullable=False, server_default=text("0"), info={"time": "deadline"}),
    Column("problem", Text),
    sqlite_autoincrement=True,
)

matches = Table(
    "matches",
    metadata,
    key("alert", BigInteger),
    key("seq", BigInteger),  # of the change
    required("at", Double),
    *(required(name, Text) for name in ("change", "url", "title", "snippet")),
)
