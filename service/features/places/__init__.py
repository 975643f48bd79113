"""Finding a place or an address."""
