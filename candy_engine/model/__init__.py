"""The gravity model: demand by zone, shoppers' choice of outlet, and the supply that caps sales."""
