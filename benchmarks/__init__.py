"""Duebell measured beside other Python schedulers. Run `python -m benchmarks --help`."""
