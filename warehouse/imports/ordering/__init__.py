"""Importing the suppliers and the stock that an order plan needs."""
