"""Import pages from WARC and WACZ files and from other collections, and share them with others."""
