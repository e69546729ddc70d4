"""Fetch one page without a collection."""
