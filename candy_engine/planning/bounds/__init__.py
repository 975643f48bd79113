"""Upper bounds on what any plan can gain. They read the problem, and never the search."""
