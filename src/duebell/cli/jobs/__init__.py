"""The commands for decorated jobs."""
