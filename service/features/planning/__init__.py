"""Where to open under a budget."""
