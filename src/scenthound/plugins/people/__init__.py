"""Researchers, and the ties to countries that their own pages state. A name is never evidence."""
