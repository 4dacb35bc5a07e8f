"""The MCP tools: what they take, what they return, and how they explain themselves."""
