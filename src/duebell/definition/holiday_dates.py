"""A country's or a market's holidays as dates. The `holidays` package is large, so it loads on first use."""

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import TYPE_CHECKING

from duebell.definition.field import DefinitionError
from duebell.timing.errors import quote

if TYPE_CHECKING:
    from holidays import HolidayBase

_YEARS_AHEAD = 10
_FIRST_YEAR_WITHOUT_DECREES = 2028  # before it, the data has days off that were declared one year at a time
_YEARS_OF_ABSENCE = 8  # a market leaves out a holiday that falls on a weekend, but never for this long


def expand_holidays(
    country: str | None, subdivision: str | None, market: str | None, first_year: int
) -> tuple[dict[date, str], str, date]:
    """The holidays of a year and the next ten, their source's version, and the last date that is known.

    Days observed in place of a holiday are included. Names are in English.
    """
    from holidays.version import __version__

    entity = _entity(country, market)
    subdiv = None if subdivision is None else _subdivision(entity, subdivision)
    # Left to itself, the package picks a language from the environment.
    language = entity.default_language if str(entity.default_language).startswith("en") else "en_US"
    warnings.filterwarnings("ignore", "Requested Holidays are available only")  # `known_through` says so
    last_year = first_year + _YEARS_AHEAD
    years = range(min(first_year - 1, _FIRST_YEAR_WITHOUT_DECREES), last_year + _YEARS_OF_ABSENCE + 1)
    found = type(entity)(years=years, subdiv=subdiv, language=language)
    last_year = min(last_year, _last_complete_year(found))
    if last_year < first_year:
        raise DefinitionError(
            "holidays",
            f"Version {__version__} of the holidays package knows these holidays only through "
            f"{last_year}. Upgrade it, or list the dates in closed.",
        )
    dates = {day: name for day, name in sorted(found.items()) if first_year <= day.year <= last_year}
    return dates, __version__, date(last_year, 12, 31)


def _last_complete_year(found: "HolidayBase") -> int:
    """Hindu festivals come from tables, past whose end the package just leaves them out."""
    from holidays.groups.hindu import HinduCalendarHolidays

    years_of: dict[str, set[int]] = defaultdict(set)
    for day in found if isinstance(found, HinduCalendarHolidays) else ():
        for name in found.get_list(day):
            if day.year >= _FIRST_YEAR_WITHOUT_DECREES:
                years_of[re.sub(r" \(.*", "", name)].add(day.year)  # without "(observed)" or "(estimated)"
    ends = [max(years) for years in years_of.values() if len(years) >= 3]
    return min([found.end_year, *(end for end in ends if end <= max(found.years) - _YEARS_OF_ABSENCE)])


def _entity(country: str | None, market: str | None) -> "HolidayBase":
    import holidays
    from holidays.registry import COUNTRIES, FINANCIAL

    if country is not None and market is None:
        field, text, registry, example = "country", country, COUNTRIES, "an ISO 3166 code such as GB"
    elif market is not None and country is None:
        field, text, registry, example = "market", market, FINANCIAL, "a market's code such as NYSE"
    else:
        raise DefinitionError("holidays", "Give exactly one of country and market.")
    # An entry is the English name, the main code, and other spellings.
    codes = {spelling: entry[1] for entry in registry.values() for spelling in entry}
    entity: HolidayBase = getattr(holidays, _code(field, text, codes, f"Use {example}."))()
    return entity


def _subdivision(entity: "HolidayBase", text: str) -> str:
    if not entity.subdivisions:
        raise DefinitionError("holidays.subdivision", "These holidays have no subdivisions. Leave it out.")
    codes = {code: code for code in entity.subdivisions} | entity.subdivisions_aliases
    if country := getattr(entity, "country", None):
        codes |= {f"{country}-{code}": code for code in entity.subdivisions}
    return _code("subdivision", text, codes, f"Use one of {', '.join(entity.subdivisions)}.")


def _code(field: str, text: str, codes: Mapping[str, str], choices: str) -> str:
    known = {_plain(spelling): spelling for spelling in codes}
    if _plain(text) in known:
        return codes[known[_plain(text)]]
    nearest = [known[each] for each in get_close_matches(_plain(text)[:60], known, n=1, cutoff=0.5)]
    hint = f" The nearest is {codes[nearest[0]]}." if nearest else ""
    raise DefinitionError(f"holidays.{field}", f"No holidays are known for {quote(text)}.{hint} {choices}")


def _plain(text: str) -> str:
    return "".join(text.split()).casefold()
