"""What every feature and every way in shares: operations, results, presentation and dispatch."""
