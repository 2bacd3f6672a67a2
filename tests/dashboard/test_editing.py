"""Creating and editing schedules and endpoints through their forms."""

import pytest

from tests.support.marks import only_sqlite

HIDDEN = {
    "lateness": {"policy": "catchUp", "maxStalenessSeconds": 777},
    "delivery": {"method": "PUT", "body": "data", "maxDurationSeconds": 90, "onOverlap": "queue"},
    "retry": {"maxAttempts": 3, "initialDelaySeconds": 9, "maxAgeSeconds": 600, "onAmbiguous": "stop"},
}
# Values that a form cannot spell, or that a careless one would alter.
AWKWARD = {
    "description": "  two\r\nlines ",
    "labels": {"note": " a=b ", "empty": "", " two\nlines": '"x"\r\ny=z'},
    "data": {"big": 2**80, "text": "é\u2028</textarea>", "none": None},
}
TIMINGS = [
    {"cron": "30 1 * * *", "timeZone": "Europe/London", "maxOccurrences": 1234, "spreadSeconds": 3661},
    {"everySeconds": 90061, "startsAt": "2027-02-01T00:00:00.250Z", "endsAt": "2029-01-01T00:00:00Z"},
    {"at": "2027-03-28T01:30", "timeZone": "Europe/London"},
    {"at": "2027-06-01T12:00:00.123+02:00"},
    {"delaySeconds": 600},
]


def settings_of(schedule, *leaving_out) -> dict:
    left_out = ("revision", "etag", "definition", *leaving_out)
    return {name: value for name, value in schedule.items() if name not in left_out}


@only_sqlite
def test_each_kind_is_created_and_runs_when_its_preview_said(server, visitor, endpoint):
    kinds = [
        (
            {"kind": "cron", "cron": "0 9 * * 1", "timeZone": "asia/tokyo"},
            "Mon 4 Jan 09:00 JST",
            "01-04T00:00",
        ),
        ({"kind": "everySeconds", "everySeconds": "1h 30m"}, "Fri 1 Jan 01:30 UTC", "01-01T01:30"),
        ({"kind": "at", "at": "2027-07-01 9:30", "timeZone": "Europe/Paris"}, "09:30 CEST", "07-01T07:30"),
        ({"kind": "at", "at": "2027-07-01T17:30Z", "timeZone": ""}, "17:30 UTC", "07-01T17:30"),
        ({"kind": "delaySeconds", "delaySeconds": "2d"}, "Sun 3 Jan 00:00 UTC", "01-03T00:00"),
    ]
    for number, (typed, previewed, next_run) in enumerate(kinds):
        editor = visitor.open("/new-schedule")
        preview = visitor.post("/preview", editor.form("Create schedule").values | typed)
        page = editor.press("Create schedule", typed, endpoint=endpoint, key=f"made-{number}")

        assert previewed in preview.text
        assert "Schedule created." in page.text
        assert server.schedule(f"made-{number}")["nextRunAt"] == f"2027-{next_run}:00.000Z"


@only_sqlite
def test_the_preview_warns_and_explains(visitor):
    def preview(**typed) -> str:
        return visitor.post("/preview", {"token": visitor.token(), "kind": "cron", **typed}).text

    london = {"timeZone": "Europe/London"}
    assert "“Interval”" in preview(cron="*/5 * * * *", **london)
    assert "Use “Interval” instead" in preview(cron="*/90 * * * *")
    assert "Clocks skip the usual time" in preview(cron="30 1 28 3 *", **london)
    assert "This time happens twice" in preview(cron="30 1 31 10 *", **london)
    assert "from UTC+00:00 to UTC+01:00" in preview(cron="@monthly", **london)
    assert "America/New_York" in preview(cron="@daily", timeZone="US/Eastern")


@only_sqlite
def test_a_new_url_shows_its_secret_and_a_double_click_makes_one_schedule(server, visitor, receiver):
    editor = visitor.open("/new-schedule")

    pages = [editor.press("Create schedule", url=receiver.url()) for _ in range(2)]

    assert pages[1].secret.startswith("whsec_")
    assert len(server.items("/v1/schedules")) == 1


@only_sqlite
def test_errors_stand_beside_their_fields_with_the_input_kept(server, visitor, endpoint):
    server.put("taken", cron="@daily", endpoint=endpoint)
    mistakes = [
        {"cron": "*/90 * * * *"},
        {"timeZone": "EST"},
        {"endsAt": "tomorrow"},
        {"key": "taken"},
        {"key": "has space"},
        {"labels": "no separator"},
        {"data": "{'a': 1}"},
        {"retry.maxAttempts": "99"},
        {"spreadSeconds": "a while"},
        {"url": "ftp://127.0.0.1/", "endpoint": ""},
        {"everySeconds": "5s", "kind": "everySeconds"},
        {"at": "", "kind": "at"},
        {
            "cron": "nonsense",
            "key": "has space",
            "data": "{",
            "spreadSeconds": "x",
            "url": "x",
            "endpoint": "",
        },
    ]
    editor = visitor.open("/new-schedule")
    for mistake in mistakes:
        typed = {"endpoint": endpoint, "description": "kept"} | mistake
        page = editor.press("Create schedule", typed)

        assert (page.status, page.errors.keys()) == (400, mistake.keys() - {"kind", "endpoint"})
        assert typed.items() <= page.form("Create schedule").values.items()
    assert len(server.items("/v1/schedules")) == 1


def test_an_edit_changes_only_what_was_edited(server, visitor, endpoint):
    for number, timing in enumerate(TIMINGS):
        key = f"job-{number}"
        before = server.put(key, endpoint=endpoint, **timing, **HIDDEN, **AWKWARD)["schedule"]

        visitor.open(f"/schedules/{key}/edit").press("Save changes")
        assert server.schedule(key) == before

        visitor.open(f"/schedules/{key}/edit").press("Save changes", description="new")
        assert settings_of(server.schedule(key)) == settings_of(before) | {"description": "new"}


@only_sqlite
def test_defaults_follow_a_change_of_kind_and_emptied_fields_are_cleared(server, visitor, endpoint):
    server.put("job", **TIMINGS[0], **AWKWARD, endpoint=endpoint, paused=True)
    fresh = server.put("fresh", delaySeconds=60, endpoint=endpoint, paused=True)["schedule"]
    emptied = dict.fromkeys([*AWKWARD, "spreadSeconds"], "")

    visitor.open("/schedules/job/edit").press("Save changes", emptied, kind="delaySeconds", delaySeconds="1m")

    assert settings_of(server.schedule("job"), "id", "key") == settings_of(fresh, "id", "key")


@pytest.mark.parametrize(
    ("typed", "sent"),
    [({}, "one"), ({"secretHeaders": "X-Key: two"}, "two"), ({"remove:secretHeaders:X-Key": "on"}, None)],
)
@only_sqlite
def test_editing_an_endpoint_keeps_replaces_or_drops_secret_headers(server, visitor, receiver, typed, sent):
    fields = {"url": receiver.url(), "headers": "X-Team: a:b", "secretHeaders": "X-Key: one"}
    made = visitor.open("/new-endpoint").press("Create endpoint", fields, maxConcurrency="1,000")

    page = made.follow("Go to the endpoint").follow("Edit").press("Save changes", typed, maxPerSecond="5")
    server.put("job", delaySeconds=1, url=receiver.url())
    server.advance("2027-01-01T00:01:00Z")

    assert "1,000 calls at once, 5 a second" in page.text
    assert [(call.headers["x-team"], call.headers.get("x-key")) for call in receiver.calls] == [("a:b", sent)]


@only_sqlite
def test_the_other_forms_mark_their_errors(visitor, endpoint):
    def errors(path, button, **typed) -> set[str]:
        return set(visitor.open(path).press(button, typed).errors)

    wrong = {"url": "nowhere", "headers": "no colon", "maxConcurrency": "0", "maxPerSecond": "fast"}
    assert errors("/new-endpoint", "Create endpoint", **wrong) == wrong.keys()
    assert errors("/new-endpoint", "Create endpoint", url="http://127.0.0.1/", name="mailer") == {"name"}
    assert errors(f"/endpoints/{endpoint}/edit", "Save changes", url="") == {"url"}
    assert errors("/projects", "Create project", name="default") == {"name"}
    assert errors("/keys", "Create key", **{"schedules:read": None, "endpoints:read": None}) == {"scopes"}


@only_sqlite
def test_a_change_of_kind_or_of_one_label_keeps_the_rest(server, visitor, endpoint):
    before = server.put("job", **TIMINGS[0], **HIDDEN, **AWKWARD, endpoint=endpoint)["schedule"]
    editor = visitor.open("/schedules/job/edit")
    labels = editor.form("Save changes").values["labels"].replace("empty=", "empty = full")

    editor.press("Save changes", kind="at", at="2027-06-01 9:00", labels=labels)

    saved = server.schedule("job")
    assert saved["labels"] == AWKWARD["labels"] | {"empty": "full"}
    assert (saved["recurrence"]["localTime"], saved["recurrence"]["timeZone"]) == (
        "2027-06-01T09:00:00",
        "Europe/London",
    )
    assert [saved[section] for section in HIDDEN] == [before[section] for section in HIDDEN]


@only_sqlite
def test_data_can_be_made_null_or_removed(server, visitor, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint, delivery={"body": "data"}, data=1)

    for typed, left in (("null", {"data": None}), ("", {})):
        visitor.open("/schedules/job/edit").press("Save changes", data=typed)
        definition = server.schedule("job")["definition"]
        assert {name: value for name, value in definition.items() if name == "data"} == left


@only_sqlite
def test_errors_use_the_forms_words_and_units(server, visitor, endpoint):
    server.put("job", at="2027-06-01T09:00:00Z", endpoint=endpoint)
    editor = visitor.open("/schedules/job/edit")

    assert "would be ignored" in editor.press("Save changes", timeZone="Europe/Paris").errors["timeZone"]
    assert editor.press("Save changes", spreadSeconds="2d").errors == {
        "spreadSeconds": "Use from 0 s to 1 d."
    }
    slow = {"retry.initialDelaySeconds": "1h", "retry.maxDelaySeconds": "1m"}
    assert "“First retry after” is above “Longest wait”" in editor.press("Save changes", slow).text


@only_sqlite
def test_an_endpoint_is_typed_once_there_are_too_many_for_a_menu(server, visitor, endpoint, monkeypatch):
    monkeypatch.setattr("duebell.dashboard.pages.endpoints.MOST_CHOICES", 2)
    for number in range(2):
        server.add_endpoint(f"https://example.com/{number}")
    editor = visitor.open("/new-schedule")

    assert editor.press("Create schedule", endpoint="nowhere").errors.keys() == {"endpoint"}
    editor.press("Create schedule", endpoint="mailer", key="job")

    assert server.schedule("job")["endpoint"] == endpoint
    for page in (editor, visitor.open("/schedules", endpoint="mailer"), visitor.open("/failures")):
        assert [tag for tag, attributes in page.tags if attributes.get("name") == "endpoint"] == ["input"]
