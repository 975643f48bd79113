"""The features. Each has its operations, their requests and results, and one presenter."""
