"""Which of a file's calendars an apply puts, and what that changes and moves."""

from dataclasses import dataclass, field
from datetime import datetime

from duebell.client import Client, DuebellError
from duebell.client.calendars import Calendar, Holiday, Holidays, Move
from duebell.definition.field import DefinitionError
from duebell.definition.holiday_dates import expand_holidays
from duebell.files.applying.definitions import Fields
from duebell.files.format import models
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.reader import ManifestFile
from duebell.rules.calendars import DAY_NAMES

DEFAULT_WEEKEND = ["SAT", "SUN"]


@dataclass
class CalendarStep:
    stored: Calendar | None
    wanted: Calendar  # with its holidays as the put would expand them
    moves: list[Move] = field(default_factory=list)
    move_count: int = 0
    warnings: list[str] = field(default_factory=list)


def plan_calendars(client: Client, file: ManifestFile, now: datetime) -> dict[str, CalendarStep]:
    """One that is as the file has it is not put, since a put would expand its holidays anew."""
    declared = file.manifest.calendars
    stored = {each.name: each for each in client.calendars.list()} if declared else {}
    steps: dict[str, CalendarStep] = {}
    problems: list[Problem] = []
    for name, calendar in declared.items():
        fields = _wanted_fields(calendar)
        if name in stored and stored[name].fields() == fields:
            continue
        try:
            steps[name] = _step(client, name, stored.get(name), fields, now)
        except DefinitionError as error:
            problems.append(file.problem_at(["calendars", name, "holidays"], f"{name}: {error.detail}"))
        except DuebellError as error:
            if error.code != "invalid_request":
                raise
            problems.append(file.problem_at(["calendars", name], f"{name}: the server refuses it. {error}"))
    if problems:
        raise FileError(problems)
    return steps


def _wanted_fields(calendar: models.Calendar) -> Fields:
    """As the server stores them."""
    weekend = DEFAULT_WEEKEND if calendar.weekend is None else calendar.weekend
    source = calendar.holidays and calendar.holidays.fields()
    return {
        "weekend": [name for name in DAY_NAMES if name in weekend],
        "closed": sorted(set(calendar.closed)),
        "open": sorted(set(calendar.open)),
        "holidays": source and {name: code.strip().upper() for name, code in source.items()},
    }


def _step(client: Client, name: str, stored: Calendar | None, fields: Fields, now: datetime) -> CalendarStep:
    try:
        answer = client.calendars.put(name, **fields, dry_run=True)
    except DuebellError as error:
        if error.code != "forbidden":
            raise
        warnings = ["listing the runs that this moves needs the scope schedules:write."] if stored else []
        return CalendarStep(stored, _expanded_here(name, fields, now), warnings=warnings)
    warnings = [each.detail for each in answer.warnings]
    if due := next(
        (each for each in answer.moves if each.new_planned_for and each.new_planned_for <= now), None
    ):
        warnings.append(f"this moves a run of {due.key or due.schedule} into the past, so it is due at once.")
    return CalendarStep(stored, answer.calendar, answer.moves, answer.move_count or 0, warnings)


def _expanded_here(name: str, fields: Fields, now: datetime) -> Calendar:
    """For a key that only reads, which may not ask for a dry run."""
    holidays = None
    if source := fields["holidays"]:
        country, subdivision, market = (source.get(each) for each in ("country", "subdivision", "market"))
        names, version, known_through = expand_holidays(country, subdivision, market, now.year)
        dates = [Holiday(*each) for each in names.items()]
        holidays = Holidays(country, subdivision, market, version, known_through, dates)
    return Calendar(name, fields["weekend"], fields["closed"], fields["open"], holidays, now, now)
