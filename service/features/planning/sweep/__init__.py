"""Re-planning under many assumptions or in many markets, to see which picks hold up."""
