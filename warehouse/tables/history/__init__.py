"""A market's history.parquet, as the tables of a build."""
