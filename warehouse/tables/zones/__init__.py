"""From the zones of an area to all that a market holds: its buffer, and what lies there."""
