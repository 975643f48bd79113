"""What we would have predicted from only what was known then, beside what happened."""
