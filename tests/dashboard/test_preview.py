"""The form's preview shows what its save then does."""

from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def previewed(editor, button="Save changes", **typed):
    page = editor.visitor.post("/preview", editor.form(button).values | typed)
    return page.text, [attributes["datetime"] for tag, attributes in page.tags if tag == "time"]


def upcoming(server) -> list[str]:
    return [each["at"] for each in server.get("/v1/schedules/job/upcoming")["times"]]


def test_it_has_the_spread_and_the_runs_that_are_left(server, visitor, endpoint):
    server.put("job", cron="0 9 * * *", maxOccurrences=4, endpoint=endpoint)
    server.advance("2027-01-02T12:00:00Z")
    editor = visitor.open("/schedules/job/edit")

    _, times = previewed(editor, spreadSeconds="2h")
    editor.press("Save changes", spreadSeconds="2h")

    assert times == upcoming(server)
    assert len(times) == 2 and "T09:00:00.000" not in times[0]


def test_it_keeps_the_grid_of_a_paused_or_cancelled_interval(server, visitor, endpoint):
    server.put("job", everySeconds=3600, endpoint=endpoint)
    for action, now, first in (("pause", "02:20", "03:00"), ("cancel", "05:40", "06:00")):
        server.control("job", action)
        server.advance(f"2027-01-01T{now}:00Z")

        text, times = previewed(visitor.open("/schedules/job/edit"))

        assert "if it is resumed now" in text
        assert times[0] == f"2027-01-01T{first}:00.000Z"


def test_it_promises_no_run_of_a_completed_one_shot(server, visitor, endpoint):
    server.put("job", delaySeconds=60, endpoint=endpoint)
    server.advance("2027-01-01T00:05:00Z")
    editor = visitor.open("/schedules/job/edit")

    text, times = previewed(editor, description="again")
    assert times == [] and "No run is planned" in text and "active again" not in text
    text, times = previewed(editor, at="2027-01-02 9:00")
    assert times == ["2027-01-02T09:00:00.000Z"] and "active again" in text


def test_a_new_schedules_spread_is_given_as_a_range(visitor):
    text, times = previewed(visitor.open("/new-schedule"), "Create schedule", spreadSeconds="2h")

    assert "up to 2 h after" in text
    assert times[0] == "2027-01-01T09:00:00.000Z"
