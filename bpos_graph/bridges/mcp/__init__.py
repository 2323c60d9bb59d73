"""The MCP server, through which an agent of the user's own walks a job."""
