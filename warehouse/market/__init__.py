"""A market's folder: its settings, edits, lock, history and saved scenarios."""
