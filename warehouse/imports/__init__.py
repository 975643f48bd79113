"""Taking a user's file into a market: `kinds.py` lists what each kind of table goes through."""
