"""The queries behind a refresh."""
