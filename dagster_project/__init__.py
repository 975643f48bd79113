"""Thin Dagster assets, checks and jobs over `warehouse`."""
