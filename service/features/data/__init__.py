"""What a market is built on: its tables and settings, their history, and keeping them up."""
