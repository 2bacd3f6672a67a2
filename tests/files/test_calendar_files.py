from datetime import date

import pytest

from duebell.files.calendar_files import read_dates
from duebell.files.format.problems import FileError
from duebell.files.format.source import Source

OUTLOOK_ZONE = """BEGIN:VTIMEZONE
TZID:W. Europe Standard Time
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""
BERLIN = ";TZID=W. Europe Standard Time:"
CHRISTMAS = "DTSTART;VALUE=DATE:20271225"


def read(text):
    return {str(day): name for day, name in read_dates(Source("days", text)).items()}


def ics(*events):
    """The first event begins on line 3. A | stands for a line end."""
    body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|{body}{OUTLOOK_ZONE}END:VCALENDAR|".replace("|", "\n")


@pytest.mark.parametrize(
    ("event", "days"),
    [
        (CHRISTMAS, "12-25"),
        (f"DTEND;VALUE=DATE:20271226|{CHRISTMAS}", "12-25"),
        (f"DTEND;VALUE=DATE:20271225|{CHRISTMAS}", "12-25"),
        (f"{CHRISTMAS}|DTEND;VALUE=DATE:20271228", "12-25 12-26 12-27"),
        (f"{CHRISTMAS}|DURATION:P2D", "12-25 12-26"),
        (f"DTSTART{BERLIN}20270328T000000|DTEND{BERLIN}20270330T000000", "03-28 03-29"),
        ("DTSTART:20271225T000000|DTEND:20271225T235900", "12-25"),
        (f"{CHRISTMAS}|RDATE;VALUE=DATE:20271227,20271231", "12-25 12-27 12-31"),
        (f"{CHRISTMAS}|RRULE:FREQ=DAILY;COUNT=3|EXDATE;VALUE=DATE:20271226", "12-25 12-27"),
        (f"{CHRISTMAS}|RRULE:FREQ=DAILY;INTERVAL=2;UNTIL=20271229", "12-25 12-27 12-29"),
        (
            f"DTSTART{BERLIN}20270702T000000|DTEND{BERLIN}20270703T000000|"
            "RRULE:FREQ=WEEKLY;UNTIL=20270715T220000Z;BYDAY=FR|EXDATE:20270708T220000Z",
            "07-02 07-16",
        ),
    ],
)
def test_an_event_closes_the_days_that_it_covers(event, days):
    assert read(ics(f"{event}|SUMMARY;LANGUAGE=en:Shut\\, all| day")) == {
        f"2027-{day}": "Shut, allday" for day in days.split()
    }


def test_observances_cancellations_and_parts_of_days_close_nothing():
    assert read(
        ics(
            f"{CHRISTMAS}|DESCRIPTION:Public holiday|SUMMARY:Christmas Day",
            "DTSTART;VALUE=DATE:20271031|DESCRIPTION:Observance\\nTo hide observances\\, go to Google",
            "DTSTART;VALUE=DATE:20271206|UID:20271206_a@google.com|DESCRIPTION:Gedenktag\\nGoogle > Tage",
            "DTSTART;VALUE=DATE:20271227|STATUS:CANCELLED",
            "DTSTART:20271224T130000Z|DTEND:20271224T170000Z|SUMMARY:Early close",
        )
    ) == {"2027-12-25": "Christmas Day"}


def test_one_of_a_series_can_be_moved_or_cancelled():
    assert list(
        read(
            ics(
                f"UID:a|{CHRISTMAS}|RRULE:FREQ=YEARLY;COUNT=3",
                "UID:a|RECURRENCE-ID;VALUE=DATE:20281225|DTSTART;VALUE=DATE:20281227",
                "UID:a|RECURRENCE-ID;VALUE=DATE:20291225|DTSTART;VALUE=DATE:20291225|STATUS:CANCELLED",
            )
        )
    ) == ["2027-12-25", "2028-12-27"]


def test_a_rule_with_no_end_covers_the_next_ten_years():
    assert (
        max(read(ics("DTSTART;VALUE=DATE:20201225|RRULE:FREQ=YEARLY"))) == f"{date.today().year + 10}-12-25"
    )


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-02,Stocktaking\n2027-12-25,Christmas\n",
        "Closed days 2027\n\nDay;Type;Holiday name;Date\nSat;x;Stocktaking;2027/1/2\n;;;\n"
        "Sat;x;Christmas;25.12.2027",
        'Saturday,"January 2, 2027",Stocktaking\nSaturday,12/25/2027,Christmas',
        "Jan 2, 2027;Stocktaking\nSat 25th December 2027 ; Christmas",
        "date\tname\n02-Jan-27\tStocktaking\n20271225\tChristmas\n2027-12-25 00:00:00\t",
    ],
)
def test_csv_is_read_as_people_save_it(text):
    assert read(text) == {"2027-01-02": "Stocktaking", "2027-12-25": "Christmas"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("25/12/2027\n01/02/2027", "days:2: '01/02/2027' could be 2027-01-02 or 2027-02-01"),
        ("25/12/27", "days:1: '25/12/27' could be 2025-12-27 or 2027-12-25"),
        ("2027-02-30\n2027-12-25", "days:1: '2027-02-30' is not a date"),
        ("2027-13-01", "days:1: '2027-13-01' is not a date"),
        ("date\n2027-12-25\nDecember 2027", "days:3: 'December 2027' is not a date"),
        ("from,to\n2027-12-24,2027-12-31", "days:2: this row has two dates"),
        ('2027-12-24,"Eve\n2027-12-25,Day', "quotation marks"),
        ("date,name\n46746,Christmas", "days:2: '46746' looks like a spreadsheet"),
        ("0227-12-25", "days:1: "),
        ("date,name\n", "holds no dates"),
        pytest.param("2027-12-25\n" * 30_000, "more than 20,000", id="long"),
        (ics(), "holds no all-day events"),
        (ics(CHRISTMAS)[:-20], "cut short"),
        (ics(CHRISTMAS, "DTSTART;VALUE=DATE:20270230"), "days:6: this event has an unreadable DTSTART"),
        (ics("SUMMARY:When"), "days:3: the event 'When' cannot be used"),
        (ics(f"{CHRISTMAS}|DTEND;VALUE=DATE:20271224"), "ends before it starts"),
        (ics("DTSTART:20271224T230000Z|DTEND:20271225T230000Z"), "midnight to midnight"),
        (ics(f"{CHRISTMAS}|DTEND;VALUE=DATE:29991224"), "more than 20,000"),
        (ics(f"{CHRISTMAS}|RRULE:FREQ=DAILY;COUNT=999999999"), "more than 20,000"),
        (ics(f"{CHRISTMAS}|RRULE:FREQ=SECONDLY"), "days, weeks, months or years"),
        (ics(f"{CHRISTMAS}|RRULE:FREQ=DAILY;INTERVAL=0"), "days:3: "),
        (ics(f"{CHRISTMAS}|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"), "never gives a date"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals_name_the_line_and_the_cause(text, message):
    with pytest.raises(FileError, match=message):
        read(text)
