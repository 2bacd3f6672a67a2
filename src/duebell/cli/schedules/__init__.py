"""`duebell schedules` and `duebell next`."""
