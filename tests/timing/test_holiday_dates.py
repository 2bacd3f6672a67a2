from datetime import date

import holidays
import pytest

from duebell.definition.field import DefinitionError
from duebell.definition.holiday_dates import expand_holidays


def test_eleven_years_are_expanded_with_observed_days():
    dates, version, known_through = expand_holidays(" gb", "england", None, 2027)
    assert (min(dates), known_through, version) == (
        date(2027, 1, 1),
        date(2037, 12, 31),
        holidays.__version__,
    )
    assert max(dates).year == 2037
    assert dates[date(2027, 12, 27)] == "Christmas Day (observed)"
    assert date(2027, 8, 30) in dates and date(2027, 8, 2) not in dates


def test_a_day_observed_in_the_year_before_is_closed_for_the_country_but_not_for_its_market():
    assert date(2027, 12, 31) in expand_holidays("US", None, None, 2017)[0]
    market, _, _ = expand_holidays(None, None, "nyse", 2027)
    assert date(2027, 12, 31) not in market and market[date(2027, 3, 26)] == "Good Friday"


def test_names_are_english_in_any_locale(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "de")
    assert expand_holidays("DE", "by", None, 2027)[0][date(2027, 1, 6)] == "Epiphany"


@pytest.mark.parametrize(("country", "festival"), [("IN", "Diwali"), ("FJ", "Diwali"), ("LK", "Poya")])
def test_known_through_stops_where_the_data_does(country, festival):
    dates, _, known_through = expand_holidays(country, None, None, 2027)
    years = {day.year for day, name in dates.items() if festival in name}
    assert years == set(range(2027, known_through.year + 1))
    assert max(dates) <= known_through


@pytest.mark.parametrize(
    ("fields", "path", "detail"),
    [
        (("Germny", None, None, 2027), "holidays.country", "nearest is DE"),
        (("GB", "SCO", None, 2027), "holidays.subdivision", "nearest is SCT"),
        ((None, None, "NYSEE", 2027), "holidays.market", "nearest is XNYS"),
        ((None, "NY", "NYSE", 2027), "holidays.subdivision", "no subdivisions"),
        (("US", None, "NYSE", 2027), "holidays", "exactly one"),
        (("JP", None, None, 2200), "holidays", "only through"),
    ],
)
def test_refusals_say_what_to_write(fields, path, detail):
    with pytest.raises(DefinitionError, match=detail) as refusal:
        expand_holidays(*fields)
    assert refusal.value.path == path
