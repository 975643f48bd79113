"""Clients of the public sources, and the snapshot that a live build makes from them."""
