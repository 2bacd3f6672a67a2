"""Use cases for endpoints, their alerts and their forecast."""
