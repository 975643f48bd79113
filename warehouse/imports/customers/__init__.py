"""A file of customers, of which only sums by store and zone are kept or shown."""
