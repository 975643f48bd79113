"""What past openings say of `substitution`, and how the model would have predicted them."""
