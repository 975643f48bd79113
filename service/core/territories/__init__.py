"""Protected territories in results: each owner's loss, and who encroaches."""
