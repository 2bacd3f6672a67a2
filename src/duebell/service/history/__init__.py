"""Use cases that say what happened."""
