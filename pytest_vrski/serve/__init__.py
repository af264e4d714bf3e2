"""The tools, served over MCP and REST."""
