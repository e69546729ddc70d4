"""Full-text search over a collection's pages."""
