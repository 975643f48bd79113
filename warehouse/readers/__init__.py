"""Parsing tables as people save them (CSV, Excel, Parquet, GIS files) into typed columns."""
