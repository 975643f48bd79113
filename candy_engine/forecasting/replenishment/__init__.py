"""What to order from each supplier, and when, for a stated service level."""
