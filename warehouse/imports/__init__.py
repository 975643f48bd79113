"""Importing a user's file into a market. `kinds.py` lists the steps for each kind of table."""
