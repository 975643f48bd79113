"""Site selection: candidates, the searches over them, and the proof of how good a plan is."""
