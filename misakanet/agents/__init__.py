"""What coding agents use: the MCP server, hooks and their installation."""
