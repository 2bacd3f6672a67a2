"""Calendars, the settings that use them, and a year drawn as months."""

from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def days(page, mark: str) -> list[str]:
    return [
        each["title"] for tag, each in page.tags if "title" in each and mark in each.get("class", "").split()
    ]


def test_a_calendar_is_made_drawn_and_deleted(server, visitor, endpoint):
    form = visitor.open("/calendars").follow("New calendar")
    typed = {"name": "uk", "holidays.country": " gb", "holidays.subdivision": "eng", "open": "2027-01-02"}
    assert (
        "'24/12/2027'"
        in form.press("Create calendar", typed, closed="2027-12-23 24/12/2027").errors["closed"]
    )

    page = form.press("Create calendar", typed, closed="2027-12-23,\r\n2027/12/24 ")

    closed = days(page, "closed")
    assert closed[:2] == ["Fri 1 Jan 2027: New Year's Day", "Sun 3 Jan 2027: weekend"]
    assert "Fri 24 Dec 2027: closed" in closed
    assert "Another calendar" in form.press("Create calendar", name="uk").errors["name"]
    assert "Nothing had changed" in page.follow("Edit").press("Show what moves").text
    server.put("job", cron="@daily", calendar={"name": "uk"}, endpoint=endpoint)
    assert "Schedules still use this calendar" in page.press("Delete").text
    server.call("DELETE", "/v1/schedules/job")
    assert "No calendars yet" in page.press("Delete").text


def test_an_edit_saves_only_what_was_reviewed(server, visitor, endpoint):
    server.call("PUT", "/v1/calendars/works", {})
    server.put("job", cron="0 9 * * *", calendar={"name": "works"}, endpoint=endpoint)

    first = visitor.open("/calendars/works/edit").press("Show what moves", closed="2027-01-01")
    assert "job : Fri 1 Jan 09:00 → Mon 4 Jan 09:00" in first.text
    second = first.press("Save changes", closed="2027-01-01 2027-01-04")
    assert "Tue 5 Jan 09:00" in second.text
    server.call("PUT", "/v1/calendars/works", {"closed": ["2027-06-01"]})
    third = second.press("Save changes")
    assert "changed while you were editing" in third.text
    assert server.schedule("job")["nextRunAt"] == "2027-01-01T09:00:00.000Z"

    third.press("Save changes")

    assert server.schedule("job")["nextRunAt"] == "2027-01-05T09:00:00.000Z"
    assert "The calendar works changed, so a run moved" in visitor.open("/schedules/job").text


def test_the_form_takes_the_settings_and_marks_moved_and_dropped_runs(server, visitor, endpoint):
    server.call("PUT", "/v1/calendars/uk", {"holidays": {"country": "GB", "subdivision": "ENG"}})
    form = visitor.open("/new-schedule")

    def preview(values) -> str:
        return visitor.post("/preview", form.form("Create schedule").values | values).text

    daily = {"cron": "0 9 * * *", "calendar.name": "uk", "endpoint": endpoint, "key": "daily"}
    moved = daily | {"cron": "0 9 1 * *", "calendar.onClosed": "next", "key": "moved"}
    for values, words in (
        (daily, "Fri 1 Jan 09:00 UTC is dropped: New Year's Day."),
        (moved, "Moved from Fri 1 Jan 2027, New Year's Day."),
    ):
        assert words in preview(values)
        assert words in form.press("Create schedule", values).text
        assert server.get(f"/v1/schedules/{values['key']}/upcoming")["description"] in preview(
            values | {"key": ""}
        )

    payroll = {"cron": "0 17 L * *", "cronVersion": "2", "calendar.offset": "-2", "key": "payroll"}
    page = form.press("Create schedule", daily | payroll | {"calendar.onClosed": "previous"})
    assert server.schedule("payroll")["nextRunAt"] == "2027-01-27T17:00:00.000Z"
    year = page.follow("The year ahead")
    assert len(days(year, "runs")) == 12
    assert days(year, "moved")[0] == "Wed 27 Jan 2027: runs at 17:00, moved from Sun 31 Jan 2027"

    page.follow("Edit").press(
        "Save changes", {f"calendar.{name}": "" for name in ("name", "onClosed", "offset")}
    )
    assert server.schedule("payroll")["nextRunAt"] == "2027-01-31T17:00:00.000Z"


def test_the_year_of_a_dense_or_counted_schedule_is_bounded(server, visitor, endpoint):
    server.put("dense", cron="* * * * *", timeZone="America/Santiago", endpoint=endpoint)
    server.put("few", cron="@daily", maxOccurrences=3, endpoint=endpoint)
    server.put("many", everySeconds=60, maxOccurrences=100_000, endpoint=endpoint)
    server.control("few", "skip")

    dense = days(visitor.open("/schedules/dense/year"), "runs")

    assert (len(dense), dense[1]) == (335, "Fri 1 Jan 2027: runs at 00:00, 00:01, 00:02 and more")
    assert [each[:9] for each in days(visitor.open("/schedules/few/year"), "runs")] == [
        "Sun 3 Jan",
        "Mon 4 Jan",
    ]
    assert "those from Mon 4 Jan 11:21 UTC are not drawn" in visitor.open("/schedules/many/year").text
