"""The programs built on the runner: the command line, the MCP server, batches, audits and training."""
