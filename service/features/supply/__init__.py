"""What suppliers should expect, and what more capacity is worth."""
