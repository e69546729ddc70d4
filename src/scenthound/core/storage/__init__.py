"""The database and the WARC archive. Functions take a connection, so callers can compose transactions."""
