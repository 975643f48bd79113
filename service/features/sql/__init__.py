"""Read-only SQL on a market's warehouse."""
