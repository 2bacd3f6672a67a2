"""A schedule's page says why, and who, from what was recorded."""

import gzip
import re

from tests.dashboard.test_pages import ONCE, listed
from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def questions(page) -> str:
    return " ".join(attributes.get("data-confirm", "") for _, attributes in page.tags)


def test_the_box_gives_the_apis_answer_in_the_schedules_zone(server, visitor, endpoint):
    server.put("job", cron="0 9 * * *", timeZone="Asia/Tokyo", endpoint=endpoint)
    server.advance("2027-01-02T03:00:00Z")
    server.control("job", "pause")
    server.advance("2027-01-04T00:00:00Z")

    for typed, answer in (
        ("2027-01-02 09:00", "Sat 2 Jan 09:00 JST: It succeeded at Sat 2 Jan 09:00 JST"),
        (" 2027-01-03t00:00z ", "The schedule was paused at Sat 2 Jan 12:00 JST by the key admin."),
        ("2027-01-02 10:00", "That is not a time of revision 1"),
    ):
        assert answer in visitor.open("/schedules/job", at=typed).text
    assert "day and month could be swapped" in visitor.open("/schedules/job", at="2/1/2027 9:00").errors["at"]
    assert "Paused Sat 2 Jan 03:00 by the key admin." in visitor.open("/schedules/job").text


def test_edits_neither_bury_a_failure_nor_change_an_old_reason(server, visitor, receiver, endpoint):
    job = {"cron": "@hourly", "endpoint": endpoint, "retry": ONCE}
    server.put("job", **job)
    server.post("/v1/endpoints/mailer/pause")
    server.advance("2027-01-01T02:30:00Z")
    server.put("job", **job, description="while one waits")
    receiver.answer = (500, {"Content-Encoding": "gzip"}, gzip.compress(b"the ledger is locked"))
    server.post("/v1/endpoints/mailer/resume")
    server.advance("2027-01-01T02:31:00Z")
    for number in range(26):
        server.put("job", **job, description=f"edit {number}", lateness={"policy": "catchUp"})

    page = visitor.open("/schedules/job")

    assert re.findall(r"\d\d:00 ([A-Z]\w+)", page.text.partition("Changes")[0]) == [
        "Planned",
        "Failed",
        "Skipped",
    ]
    assert "the ledger is locked" in page.text
    assert (
        "its next time came before it could start. It was held up by its endpoint being paused." in page.text
    )
    assert "description: edit 24 → edit 25" in page.text
    assert "The schedule was created. by the key admin" in page.follow("All its changes").text


def test_a_stopped_schedule_says_what_resuming_would_do(server, visitor, endpoint):
    server.put("once", delaySeconds=60, endpoint=endpoint)
    server.control("once", "pause")
    server.put("ended", cron="@hourly", endsAt="2027-01-01T01:00:00Z", endpoint=endpoint, paused=True)
    assert "If resumed now, it runs Fri 1 Jan 00:01" in visitor.open("/schedules/once").text
    server.advance("2027-01-01T02:00:00Z")

    once, ended = visitor.open("/schedules/once"), visitor.open("/schedules/ended")

    assert "dropped" not in once.text
    assert "resuming calls the receiver at once" in questions(once)
    assert "Resume" not in [form.button for form in ended.forms]
    assert "nothing to resume" in ended.text
    assert "paused: true" in ended.text


def test_a_row_does_not_deny_calls_or_invent_them(server, visitor, receiver, endpoint):
    held = server.add_endpoint(receiver.url("/held"))
    server.post(f"/v1/endpoints/{held}/pause")
    receiver.answer = 500
    server.put("tried", delaySeconds=60, endpoint=endpoint)
    server.put("unstarted", delaySeconds=60, endpoint=held)
    server.advance("2027-01-01T00:02:00Z")
    server.control("tried", "cancel")

    assert "Last run Fri 1 Jan 00:01: Cancelled" in visitor.open("/schedules", keyPrefix="tried").text
    assert "Waiting to start" in visitor.open("/schedules", keyPrefix="unstarted").text


def test_the_search_finds_attempts_events_labels_and_keys_like_ids(server, visitor, endpoint):
    like_an_id = "ep_" + "0" * 26
    server.put(like_an_id, cron="@daily", endpoint=endpoint)
    run = server.put("job", delaySeconds=60, endpoint=endpoint, labels={"user": "42"})["occurrence"]["id"]
    server.advance("2027-01-01T00:01:00Z")
    [event] = server.items("/v1/events", schedule="job", type="schedule.created")

    def search(text: str):
        return visitor.open("/schedules", keyPrefix=text)

    assert search(server.attempts(run)[0]["id"]).url.path == f"/occurrences/{run}"
    assert "job The schedule was created." in search(event["id"]).text
    assert listed(search(like_an_id)) == [like_an_id]
    assert listed(search("user = 42")) == listed(visitor.open("/schedules", label="user = 42")) == ["job"]


def test_runs_next_is_in_the_order_of_due_times(server, visitor, endpoint):
    spread = {"cron": "0 9 * * *", "spreadSeconds": 36_000, "endpoint": endpoint}
    server.put_many({f"job:{n}": spread for n in range(40)})
    due = {each["key"]: each["nextRunAt"] for each in server.items("/v1/schedules")}

    assert [due[key] for key in listed(visitor.open("/"))] == sorted(due.values())[:6]
