"""Travel times: from an imported matrix, an OSRM server, or an OpenStreetMap file."""
