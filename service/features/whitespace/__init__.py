"""How many more stores each county or town can hold."""
