"""The crawl loop: lease hosts, choose, fetch, parse, archive, commit."""
