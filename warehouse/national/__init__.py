"""The bundled tables of the whole United States, and what can be looked up in them."""
