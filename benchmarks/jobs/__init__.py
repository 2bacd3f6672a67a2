"""The two jobs that Duebell is sized for, digests and reminders, checked from end to end.

The tests run these scenarios small, and `python -m benchmarks.jobs` runs them at full size.
"""
