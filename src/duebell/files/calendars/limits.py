"""How much a file of dates may hold."""

MAX_DATES = 20_000
YEARS = range(1900, 3000)
