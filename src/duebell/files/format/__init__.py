"""Schedules as code: the file format, with its reader and writer."""
