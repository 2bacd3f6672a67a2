"""Use cases of business calendars."""
