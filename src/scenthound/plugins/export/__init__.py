"""Streamed writers that give a whole export or leave the earlier one as it was."""
