"""Verifying a collection, and rebuilding its database from the archive."""
