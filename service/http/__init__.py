"""The HTTP server: the API, its docs, the dashboard's files and MCP."""
