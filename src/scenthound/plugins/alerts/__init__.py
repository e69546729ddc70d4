"""Standing queries, with feeds and webhooks for their matches."""
