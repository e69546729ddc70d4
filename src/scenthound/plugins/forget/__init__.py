"""Erasing pages and hosts on request."""
