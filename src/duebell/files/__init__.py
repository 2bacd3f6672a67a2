"""Schedules as code: the file's format, applying it, and importing into it."""
