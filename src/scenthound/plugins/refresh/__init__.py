"""Revisiting stored pages, and showing what changed."""
