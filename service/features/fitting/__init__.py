"""Fitting the model to our stores' sales."""
