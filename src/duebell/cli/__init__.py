"""The `duebell` command. Each module imports what is slow only when its command runs."""
