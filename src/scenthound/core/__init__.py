"""The crawler itself. It imports no plugin, and calls them through `scenthound.hooks`."""
