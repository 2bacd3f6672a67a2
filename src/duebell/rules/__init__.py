"""What happens to schedules, occurrences and endpoints. No I/O and no clock: both come in a Context."""
