"""The queries, one file for each subject."""
