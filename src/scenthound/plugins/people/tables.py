"""The tables of people's ids and of the user's corrections."""

from sqlalchemy import Column, Double, MetaData, Table, Text

from scenthound.core.storage.columns import key, required

metadata = MetaData()

identities = Table("identities", metadata, key("id"), required("url", Text), required("person", Text))

corrections = Table(
    "corrections",
    metadata,
    key("person", Text),
    key("field", Text),
    Column("value", Text),  # NULL once it is taken back
    required("at", Double),
)
