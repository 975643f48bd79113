"""What a chain's history shows, and the weekly orders that follow from it."""
