"""Jobs as decorated functions."""
