"""The season, the trend, the variation and the ramp-up, as learned from a history."""
