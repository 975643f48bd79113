"""Forecasts of the weekly orders that suppliers should expect."""
