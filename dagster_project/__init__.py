"""Thin Dagster assets, checks and jobs over the steps in `warehouse.build.steps`."""
