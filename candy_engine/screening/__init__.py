"""Screening on H3 cells: which areas to scout, and how far to trust the ranking."""
