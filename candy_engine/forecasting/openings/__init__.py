"""Past openings: which they were, and what each did to the stores near it."""
