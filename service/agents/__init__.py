"""`candy ask`. Asking needs the `agents` extra; reading and tracing a saved run do not."""
