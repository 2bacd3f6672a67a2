"""`duebell occurrences`, `duebell owed`, `duebell explain` and `duebell events`."""
