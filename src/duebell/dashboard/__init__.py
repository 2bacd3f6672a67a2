"""The dashboard: pages rendered on the server, over the same use cases and scopes as the API."""
