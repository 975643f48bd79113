"""Ways to find a good plan: greedy construction, local search and complete enumeration."""
