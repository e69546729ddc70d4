"""The table of what has been forgotten."""

from sqlalchemy import Boolean, MetaData, Table, Text

from scenthound.core.storage.columns import key, required

metadata = MetaData()

# A copy of the suppression list in the settings, with whether what each entry covers has been erased.
forgotten = Table("forgotten", metadata, key("entry", Text), required("is_erased", Boolean))
