"""Use cases for schedules: one at a time, in batches and by filter."""
