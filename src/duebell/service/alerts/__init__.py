"""Use cases of the destinations to which alerts go."""
