"""Results as files for other tools: CSV, xlsx and GeoJSON."""
