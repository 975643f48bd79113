"""The planning problem."""
