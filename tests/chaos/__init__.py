"""Three real nodes under load and faults, judged from what the receiver saw. Run `python -m tests.chaos`."""
