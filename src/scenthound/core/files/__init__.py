"""Writing files so that a reader sees either the old one or the whole new one."""
