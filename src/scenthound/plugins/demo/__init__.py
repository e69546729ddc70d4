"""A crawl that needs no network: the standard library's docstrings, served as a site on loopback."""
