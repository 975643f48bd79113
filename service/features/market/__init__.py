"""What a market holds and sells, and changes to its data."""
