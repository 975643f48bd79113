"""Where our stores' customers live, beside where the model has them."""
