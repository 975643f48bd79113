"""Upper bounds on what any plan can gain. docs/planning.md gives the argument."""
