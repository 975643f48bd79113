"""What maps draw, and the map that is one HTML file."""
