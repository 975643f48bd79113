"""Reading the tables in a market folder, as people save them."""
