"""Tracing each figure of an answer to the tool result that it came from."""
