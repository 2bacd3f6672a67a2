"""The other contestants. Each runs as a process of its own."""
