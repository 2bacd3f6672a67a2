"""A column of dates, with or without a header and a column of names."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from dateutil.parser import parse, parserinfo  # type: ignore[import-untyped]

from duebell.files.calendars.limits import MAX_DATES
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.source import Source
from duebell.timing.errors import quote

_LONGEST_DATE = 50
_OPENING_ROWS = 30  # the first date must be among these
_MOST_COLUMNS = 50
_MOST_PROBLEMS = 20
_NAME_HEADERS = ("name", "holiday", "title", "summary", "subject", "description")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def date_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if _readings(cell)]


def read_csv(source: Source) -> Iterator[tuple[int, date, str]]:
    """Each date, with its line and its name."""
    delimiter = max(",;\t", key=lambda each: _fit(source, each))
    try:
        rows = list(islice(_rows(source, delimiter, strict=True), MAX_DATES + _OPENING_ROWS + 1))
    except csv.Error as error:
        raise source.error(None, f"is not CSV: {error}. Check its quotation marks.") from None
    if len(rows) > MAX_DATES + _OPENING_ROWS:
        raise source.error(
            rows[-1].line, f"this makes more than {MAX_DATES:,} dates. Keep only the coming years."
        )
    first, column = _first_date(source, rows)
    name_column = _name_column(rows[first - 1]) if first else None
    problems = []
    for row in rows[first:]:
        readings = _readings(row.cell(column))
        if problem := _problem(row, column, readings):
            problems.append(Problem(source.file, row.line, problem))
            if len(problems) == _MOST_PROBLEMS:
                break
        else:
            yield (
                row.line,
                readings[0],
                _name(row, column) if name_column is None or name_column == column else row.cell(name_column),
            )
    if problems:
        raise FileError(problems)


def _rows(source: Source, delimiter: str, *, strict: bool) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(source.text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    for cells in reader:
        cells = [" ".join(cell.split()) for cell in cells[:_MOST_COLUMNS]]
        if any(cells) and not re.match(r"#\s*\S", cells[0]):
            yield _Row(reader.line_num, cells)


def _fit(source: Source, delimiter: str) -> int:
    """How many of the opening rows have a date when they are split at a delimiter."""
    count = 0
    with suppress(csv.Error):
        for row in islice(_rows(source, delimiter, strict=False), _OPENING_ROWS):
            count += bool(row.date_columns())
    return count


def _first_date(source: Source, rows: list[_Row]) -> tuple[int, int]:
    """The row and column where the dates start, below any title and header."""
    for index, row in enumerate(rows[:_OPENING_ROWS]):
        if columns := row.date_columns():
            # A mistyped date must not pass for a header.
            while index and re.search(r"^\d|\d\D+\d", rows[index - 1].cell(columns[0])):
                index -= 1
            return index, columns[0]
    # With no date at all, the complaints go to the first column.
    return next((index for index, row in enumerate(rows) if re.search(r"\d", row.cell(0))), len(rows)), 0


def _problem(row: _Row, column: int, readings: list[date]) -> str | None:
    text = quote(row.cell(column))
    if re.fullmatch(r"\d{5}", row.cell(column)):
        return f"{text} looks like a spreadsheet's day number. Format the column as dates and save it again."
    if not readings:
        return f"{text} is not a date with a day, a month and a year. Write it like 2027-12-25."
    if len(readings) > 1:
        return f"{text} could be {' or '.join(map(str, readings))}. Write the one that you mean, year first."
    if any(_readings(cell) not in ([], readings) for other, cell in enumerate(row.cells) if other != column):
        return (
            "this row has two dates, which could be a range or a choice. Give each closed date its own row."
        )
    return None


def _readings(text: str) -> list[date]:
    """Every date that a cell could mean."""
    if len(text) > _LONGEST_DATE or not re.search(r"\d\D+\d|^\d{8}$", text):
        return []
    if re.match(r"\d{4}", text):
        orders = [(False, True)]
    elif re.search(r"\d{4}|[A-Za-z]{3}", text):
        orders = [(False, False), (True, False)]
    else:
        orders = [(False, False), (True, False), (False, True)]
    try:
        return sorted({_whole_date(text, day_first, year_first) for day_first, year_first in orders})
    except (ValueError, OverflowError):
        return []


def _whole_date(text: str, day_first: bool, year_first: bool) -> date:
    # The parser fills in what is missing from its default, so two defaults show whether anything is.
    one: date
    one, other = (
        parse(text, default=default, dayfirst=day_first, yearfirst=year_first, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _name_column(header: _Row) -> int | None:
    titles = [cell.lower() for cell in header.cells]
    for word in _NAME_HEADERS:
        for column, title in enumerate(titles):
            if word in title and "date" not in title:
                return column
    return None


def _name(row: _Row, date_column: int) -> str:
    """With no header to go by, the first cell that is more than a number or a weekday."""
    others = (cell for column, cell in enumerate(row.cells) if column != date_column)
    return next(
        (cell for cell in others if re.search(r"[^\W\d]", cell) and parserinfo().weekday(cell) is None), ""
    )
