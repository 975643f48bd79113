"""Market folders, and the DuckDB warehouse that is built from each."""
