"""The wording of this feature's results."""
