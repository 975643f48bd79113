"""A market's saved fit, and how far it can be trusted. Every result with a forecast needs it."""
