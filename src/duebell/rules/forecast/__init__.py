"""The calls to come, and how they would queue."""
