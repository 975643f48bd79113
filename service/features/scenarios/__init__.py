"""Saved scenarios, their comparison, and links to a view."""
