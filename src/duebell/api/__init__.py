"""The HTTP API: a table of operations, and what turns requests into use cases."""
