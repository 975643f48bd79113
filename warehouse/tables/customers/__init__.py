"""Where customers live, as sums by store and zone."""
