"""Labelling pages, and showing what the model has learned."""
