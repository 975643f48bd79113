"""Evaluating candidate sites one at a time."""
