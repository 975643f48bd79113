"""Commands that do more than show one result. All load for `--help`, so they import late."""
