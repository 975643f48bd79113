"""deck.gl, as the installed pydeck ships it. Loading the script defines the global `deck`."""

from importlib.metadata import distribution
from pathlib import Path

# Found without importing pydeck, which would load Jinja and its Jupyter widgets.
DECK_JS = Path(str(distribution("pydeck").locate_file("pydeck/nbextension/static/index.js")))
