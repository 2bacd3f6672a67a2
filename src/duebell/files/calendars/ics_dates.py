"""The dates that an iCalendar file's all-day events cover."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain, takewhile
from typing import Any

from dateutil.rrule import rrulestr  # type: ignore[import-untyped]
from icalendar import Component, Event, vRecur

from duebell.files.calendars.limits import MAX_DATES
from duebell.files.format.source import Source
from duebell.timing.errors import quote

_ONE_DAY = timedelta(days=1)
_YEARS_AHEAD = 10  # for a rule with no end, as for public holidays
_DATE_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


def read_ics(source: Source) -> Iterator[tuple[int, date, str]]:
    """Each date, with the line where its event begins and the event's name."""
    events = _events(source)
    replaced: dict[str, list[date]] = defaultdict(list)
    for _, event in events:
        if isinstance(when := event.decoded("RECURRENCE-ID", None), date):
            replaced[str(event.get("UID"))].append(when)
    for line, event in events:
        if str(event.get("STATUS")).strip().upper() == "CANCELLED" or _is_observance(event):
            continue
        name = str(event.get("SUMMARY", ""))
        try:
            length = _length_in_days(event)
            exceptions = [] if "RECURRENCE-ID" in event else replaced[str(event.get("UID"))]
            for start in _starts(event, exceptions) if length else ():
                for day in range(length):
                    yield line, start + day * _ONE_DAY, name
        except (ValueError, OverflowError) as error:
            raise source.error(line, f"the event {quote(name)} cannot be used: {error}") from None


def _events(source: Source) -> list[tuple[int, Event]]:
    texts = [text.strip().upper() for text in source.text.split("\n")]
    lines = [number for number, text in enumerate(texts, 1) if text == "BEGIN:VEVENT"]
    if len(lines) > MAX_DATES:
        raise source.error(None, f"holds more than {MAX_DATES:,} events. Keep only the coming years.")
    if texts.count("BEGIN:VCALENDAR") != texts.count("END:VCALENDAR"):
        raise source.error(None, "is cut short: END:VCALENDAR is missing. Download it again.")
    text = re.sub(r"(?im)^((?:BEGIN|END|DT\w+)[:;]\S+)[ \t]+$", r"\1", source.text.strip())
    try:
        calendars = Component.from_ical(text.encode(), multiple=True)  # a str could be taken for a path
    except ValueError as error:
        raise source.error(None, f"is not iCalendar: {quote(str(error))}. Export it again.") from None
    events = [each for calendar in calendars for each in calendar.walk("VEVENT") if isinstance(each, Event)]
    if len(events) != len(lines):
        raise source.error(None, "has a BEGIN:VEVENT with no END:VEVENT. Export it again.")
    for line, event in zip(lines, events, strict=True):
        for name, _ in event.errors:
            if not name or name.upper() in _DATE_PROPERTIES:
                raise source.error(
                    line, f"this event has an unreadable {name or 'line'}. Correct or remove it."
                )
    return list(zip(lines, events, strict=True))


def _is_observance(event: Event) -> bool:
    """Google's holiday calendars also list days such as Halloween, and say in which setting to hide them."""
    description = str(event.get("DESCRIPTION", "")).strip()
    if description.partition("\n")[0] == "Observance":
        return True
    is_google_holiday = re.fullmatch(r"\d{8}_\w+@google\.com", str(event.get("UID")))
    advice = description.partition("\n")[2]  # in the calendar's language
    return bool(is_google_holiday) and "Google" in advice and ">" in advice


def _length_in_days(event: Event) -> int:
    """0 for an event that takes up only part of a day, such as an early close."""
    start, end = event.start, event.end
    if not isinstance(start, datetime) or not isinstance(end, datetime):
        if end < start:
            raise ValueError("it ends before it starts.")
        return max((end - start).days, 1)  # some publishers end a one-day event on its own date
    first, last = start.replace(tzinfo=None), _wall_time(end, start)
    if last < first:
        raise ValueError("it ends before it starts.")
    all_day = str(event.get("X-MICROSOFT-CDO-ALLDAYEVENT")).upper() == "TRUE"
    if first.time() == time.min and not time.min < last.time() < time(23, 59):
        return max((last + timedelta(minutes=1) - first).days, int(all_day))
    if all_day or last - first >= timedelta(hours=23):
        raise ValueError(
            "it does not run from midnight to midnight, so its dates are unclear. Make it all-day."
        )
    return 0


def _wall_time(when: date, start: date) -> datetime:
    """On the clock that the event starts by."""
    if not isinstance(when, datetime):
        return datetime.combine(when, time.min)
    if when.tzinfo and isinstance(start, datetime) and start.tzinfo:
        when = when.astimezone(start.tzinfo)
    return when.replace(tzinfo=None)


def _starts(event: Event, replaced: list[date]) -> Iterator[date]:
    start = event.start
    left_out = {_wall_time(when, start).date() for when in (*event.exdates, *replaced)}
    listed = (_wall_time(when, start) for when in (start, *(when for when, _ in event.rdates)))
    for when in chain(listed, *(_repeats(rule, start) for rule in event.rrules)):
        if when.date() not in left_out:
            yield when.date()


def _repeats(rule: vRecur, start: date) -> Iterator[datetime]:
    parts: dict[str, Any] = {
        name: rule[name] for name in rule if name not in ("UNTIL", "BYHOUR", "BYMINUTE", "BYSECOND")
    }
    if (
        parts.get("FREQ") not in (["DAILY"], ["WEEKLY"], ["MONTHLY"], ["YEARLY"])
        or parts.get("INTERVAL", [1])[0] < 1
    ):
        raise ValueError("its RRULE must repeat by days, weeks, months or years.")
    if "UNTIL" in rule:
        last = _wall_time(rule["UNTIL"][0], start)
    else:
        last = datetime.max if "COUNT" in rule else datetime(date.today().year + _YEARS_AHEAD, 12, 31)
    text = vRecur(parts).to_ical().decode()  # type: ignore[no-untyped-call]
    repeats = iter(rrulestr(text, dtstart=_wall_time(start, start)))
    # Finding that a rule has no dates takes a search to the year 9999, so the first such rule ends the file.
    if (first := next(repeats, None)) is None:
        raise ValueError("its RRULE never gives a date.")
    return takewhile(lambda when: when <= last, chain([first], repeats))
