"""The built-in features. Each is one folder, and uses the hooks that any other plugin can."""
