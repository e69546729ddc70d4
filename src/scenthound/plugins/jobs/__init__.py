"""Crawls and refreshes as background processes, which the web app starts and steers."""
