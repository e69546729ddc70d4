"""Asking search services for seeds, and merging what they say."""
