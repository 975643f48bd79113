"""Users' read-only SQL. `workers` is a pool of `worker` processes, each with a `sandbox`."""
