"""Maps and charts as inline SVG. `templates/drawing.css` gives their classes a look."""
