"""The built-in export formats. Each is streamed, and replaces an earlier export only when it is complete."""
