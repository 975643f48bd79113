"""Fitting the model to stores' sales, and measuring how well it then predicts them."""
