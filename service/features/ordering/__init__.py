"""What to order from each supplier, and when."""
