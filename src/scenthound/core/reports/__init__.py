"""Read-only views of a collection: its status, and why a URL is in it or not."""
