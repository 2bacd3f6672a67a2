"""The commands for schedules files and imports."""
