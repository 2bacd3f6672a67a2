"""The closed dates in an .ics or CSV file."""

import re
from datetime import date

from duebell.files.calendars.csv_dates import read_csv
from duebell.files.calendars.ics_dates import read_ics
from duebell.files.calendars.limits import MAX_DATES, YEARS
from duebell.files.format.source import Source


def read_dates(source: Source) -> dict[date, str]:
    """Each date in order, with its name or "". The text decides the format. Raises FileError."""
    is_ics = re.search(r"^[ \t]*BEGIN:V(CALENDAR|EVENT)", source.text, re.IGNORECASE | re.MULTILINE)
    names: dict[date, dict[str, None]] = {}
    for count, (line, day, name) in enumerate(read_ics(source) if is_ics else read_csv(source), 1):
        if count > MAX_DATES:
            raise source.error(line, f"this makes more than {MAX_DATES:,} dates. Keep only the coming years.")
        if day.year not in YEARS:
            raise source.error(line, f"{day} is outside the years {YEARS[0]} to {YEARS[-1]}. Correct it.")
        names.setdefault(day, {})[" ".join(name.split())] = None
    if not names:
        wanted = "all-day events" if is_ics else "dates. Write one on each line, like 2027-12-25"
        raise source.error(None, f"holds no {wanted}.")
    return {day: "; ".join(filter(None, names[day])) for day in sorted(names)}
