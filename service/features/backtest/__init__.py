"""How the forecast and the model would have done in the past."""
