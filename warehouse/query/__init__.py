"""Callers' SQL: `workers` hands it to a process running `worker`, which holds a `sandbox`."""
