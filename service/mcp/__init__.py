"""The operations as an MCP server, for assistants."""
