"""Compare a schedules file with a server, make the server match it, and write one from a server."""
