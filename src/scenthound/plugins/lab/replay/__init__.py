"""Crawling a recorded web in memory, to try an order or a topic in seconds and without a request."""
