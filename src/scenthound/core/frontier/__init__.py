"""Which URLs may be requested, in what order and when."""
