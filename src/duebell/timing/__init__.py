"""When schedules run: cron, time zones and clock changes. Reads no clock, so it also serves as a library."""
