"""A Model Context Protocol server, through which an agent uses a collection."""
