"""The field's classic crawl orders, for comparison with new ones."""
