"""Judging candidate sites one at a time."""
