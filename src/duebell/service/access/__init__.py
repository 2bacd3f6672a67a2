"""Projects, keys and dashboard sessions."""
