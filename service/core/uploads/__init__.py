"""A file that a caller sends: how to read it, and the questions that it leaves open."""
