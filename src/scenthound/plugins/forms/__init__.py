"""Reach the records behind search forms, and send no other form."""
