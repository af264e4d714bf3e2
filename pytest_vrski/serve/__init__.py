"""One table of tools, served as MCP and as REST."""
