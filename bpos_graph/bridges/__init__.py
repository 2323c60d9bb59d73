"""To and from other tools: skills, transcripts, MCP and hooks."""
