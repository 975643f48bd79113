"""Which areas to scout, by H3 cell."""
