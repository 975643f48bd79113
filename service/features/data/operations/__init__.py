"""This feature's operations, with their requests and results."""
