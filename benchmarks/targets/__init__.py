"""The planner's targets, beside the last release and SCIP. docs/benchmarks.md has the method."""
