"""What each page says, and what its buttons do."""

import re

from tests.dashboard.visitor import Visitor
from tests.support.api import Api
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

ONCE = {"maxAttempts": 1}


def listed(page) -> list[str]:
    return [text for address, text in page.links if "/schedules/sch_" in address]


@only_sqlite
def test_an_empty_project_leads_to_its_first_schedule(server, visitor):
    page = visitor.open("/")

    assert page.follow("Create the first schedule").form("Create schedule")
    assert "No schedules yet" in page.follow("Schedules").text
    assert "No owed runs" in page.follow("Failures").text
    assert "No endpoints yet" in page.follow("Endpoints").text


def test_the_first_schedule_is_not_hidden_by_a_forecast_of_the_empty_project(
    server, visitor, endpoint, monkeypatch
):
    monkeypatch.setattr("duebell.dashboard.forecasts.LONGEST_WAIT_SECONDS", 0)  # so every forecast is slow
    monkeypatch.setattr("duebell.dashboard.forecasts.REST_FACTOR", 1e9)  # and is kept for good
    visitor.open("/")
    server.get("/v1/forecast")  # takes its turn after any that the page began
    server.put("digest", cron="0 9 * * *", endpoint=endpoint)

    assert eventually(lambda: "peaking at 09:00 with 1" in visitor.open("/").text)


def test_the_overview_counts_the_last_day_and_forecasts_the_next(server, visitor, endpoint):
    server.put("often", cron="0 3/6 * * *", endpoint=endpoint)
    server.put_many({f"digest:{n}": {"cron": "0 9 * * *", "endpoint": endpoint} for n in range(3)})
    server.advance("2027-01-02T06:20:00Z")

    text = eventually(lambda: "peaking" in (text := visitor.open("/").text) and text)

    assert "Nothing is owed or overdue" in text
    assert "Owed 0 Retrying 0 Overdue 0 Succeeded, last day 7 Started within 1 s 100%" in text
    assert "09:00 to 09:15: 4 succeeded, 0 skipped, 0 failed" in text
    assert re.search(r"Runs next All schedules \S+ At .{1,60} in 2 h 40 min", text)
    assert "7 calls, peaking at 09:00 with 4" in text
    assert f"tzdata {server.schedule('often')['tzdataVersion']}" in text


def test_the_overview_names_each_trouble_once_until_it_is_dealt_with(server, visitor, receiver, endpoint):
    held = server.add_endpoint(receiver.url("/held"), name="warehouse")
    server.post(f"/v1/endpoints/{held}/pause")
    receiver.answer = (502, {}, b"upstream timed out")
    server.put("rare", delaySeconds=60, endpoint=endpoint, retry=ONCE)
    server.put("noisy", cron="*/10 * * * *", endpoint=endpoint, retry=ONCE)
    server.put("patient", delaySeconds=3600, endpoint=endpoint)
    server.put("export", delaySeconds=60, endpoint=held)
    server.advance("2027-01-01T01:00:00Z")

    def attention() -> str:
        return visitor.open("/").text.partition("Needs attention")[2].partition("Outcomes")[0]

    text = attention()
    assert "Paused warehouse 1 call waiting. The endpoint is paused" in text
    assert re.findall(r"(Failed|Retrying) (\w+) (\d+ runs)?", text) == [
        ("Failed", "noisy", "6 runs"),
        ("Failed", "rare", ""),
        ("Retrying", "patient", ""),
    ]
    assert "upstream timed out" in text

    receiver.answer = 200
    visitor.open("/replay-all").press("Replay 7 runs")
    visitor.open(f"/endpoints/{held}").press("Resume")
    server.advance("2027-01-01T01:01:00Z")
    assert attention() == ""


def test_schedules_are_searched_filtered_and_paged(server, visitor, receiver, endpoint):
    other = server.add_endpoint(receiver.url("/other"))
    server.put_many({f"digest:{n:02}": {"cron": "@daily", "endpoint": endpoint} for n in range(52)})
    made = server.put("report", cron="@daily", endpoint=other, labels={"team": "a&b"})
    server.control("digest:07", "pause")

    first = visitor.open("/schedules", keyPrefix="digest:")
    assert listed(first) + listed(first.follow("Next page")) == [f"digest:{n:02}" for n in range(52)]
    assert listed(visitor.open("/schedules", status="paused")) == ["digest:07"]
    assert listed(visitor.open("/schedules", endpoint=other)) == ["report"]
    assert listed(visitor.open("/schedules").follow("team=a&b")) == ["report"]
    assert "No schedule matches" in visitor.open("/schedules", keyPrefix="report", status="paused").text
    for id in (made["schedule"]["id"], made["occurrence"]["id"], other):
        assert visitor.open("/schedules", keyPrefix=id).url.path.endswith(id)


@only_sqlite
def test_a_row_has_its_timing_in_words_both_zones_and_its_outcomes(server, visitor, receiver, endpoint):
    server.put("job", cron="0 18 * * *", timeZone="Asia/Tokyo", endpoint=endpoint, retry=ONCE)
    server.advance("2027-01-02T00:00:00Z")
    receiver.answer = 500
    server.advance("2027-01-03T00:00:00Z")
    visitor.http.cookies.set("duebell_zone", "America/New_York")

    page = visitor.open("/schedules")

    assert "At 18:00 every day (Asia/Tokyo)" in page.text
    assert "Sun 3 Jan 18:00 JST in 9 h · Sun 3 Jan 04:00 your time" in page.text
    marks = [attributes["title"] for tag, attributes in page.tags if tag == "i"]
    assert marks == ["Succeeded, Fri 1 Jan 04:00", "Failed, Sat 2 Jan 04:00"]


def test_the_buttons_of_a_schedule_act_and_show_on_its_timeline(server, visitor, receiver, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint)
    page = visitor.open("/schedules/job")
    for _ in range(2):  # a double click
        page.press("Run now")
    server.advance("2027-01-01T00:01:00Z")
    assert len(receiver.calls) == 1

    for button, status in (("Pause", "paused"), ("Resume", "active"), ("Cancel", "cancelled")):
        page = page.press(button)
        assert server.schedule("job")["status"] == status

    for sentence in (
        "Run on request.",
        "was paused.",
        "was resumed.",
        "was cancelled. by the key admin, in the dashboard",
    ):
        assert sentence in page.text
    assert [form.button for form in page.forms] == ["Sign out", "Resume"]


@only_sqlite
def test_the_timeline_pages_through_every_run(server, visitor, endpoint):
    server.put("job", cron="@hourly", endpoint=endpoint)
    server.advance("2027-01-01T10:30:00Z")
    server.put("job", cron="@hourly", endpoint=endpoint, description="edited")
    server.advance("2027-01-02T06:30:00Z")

    first = visitor.open("/schedules/job")
    pages = first.html + first.follow("Older").html

    assert sorted(re.findall(r'<li class="run" id="(\w+)"', pages)) == sorted(
        each["id"] for each in server.history("job") if each["reason"] != "replaced"
    )
    assert first.text.count("making revision 2") == 1


@only_sqlite
def test_every_skip_wait_and_failure_is_explained(server, visitor, receiver):
    def add(key, *, answer=200, hook=None, **definition):
        answers[f"/{key}"] = answer
        endpoint = server.add_endpoint(receiver.url(f"/{key}"), **hook or {})
        server.put(key, endpoint=endpoint, **definition)
        return endpoint

    answers, soon = {}, {"delaySeconds": 60}
    receiver.answer = lambda call: answers[call.path]
    long = {"delivery": {"maxDurationSeconds": 60}, "retry": {"initialDelaySeconds": 7200}}
    add("gone", answer=410, **soon)
    add("moved", answer=302, retry=ONCE, **soon)
    add("spent", answer=503, retry={"maxAttempts": 2}, **soon)
    add("aged", answer=500, retry={"maxAgeSeconds": 1}, **soon)
    add("overlap", answer=500, everySeconds=600, **long)
    long["delivery"]["onOverlap"] = "queue"
    add("queued", answer=500, everySeconds=1200, **long)
    for key, definition in (
        ("held", {"everySeconds": 600}),
        ("stale", soon | {"lateness": {"maxStalenessSeconds": 60}}),
    ):
        server.post(f"/v1/endpoints/{add(key, **definition)}/pause")
    add("outage", cron="0 1-5 * * *")
    server.advance("2027-01-01T00:45:00Z")
    sentences = {
        "gone": "The receiver answered 410 Gone, which ends a run without retries.",
        "moved": "answered 302 Found, and redirects are not followed.",
        "spent": "answered 503 Service Unavailable. Gave up after 2 attempts, all that this schedule allows.",
        "aged": "as this schedule retries for only 1 s.",
        "overlap": "It was skipped, because an earlier run had not finished.",
        "queued": "It is held up by an earlier run that had not finished.",
        "held": "It is held up by its endpoint being paused.",
    }
    for key, sentence in sentences.items():
        assert sentence in visitor.open(f"/schedules/{key}").text
    assert (
        "its next time came before it could start. It was held up by its endpoint being paused."
        in visitor.open("/failures", show="skipped").text
    )
    assert sorted(listed(visitor.open("/failures", show="retrying"))) == ["overlap", "queued"]
    assert {"held", "queued"} <= set(listed(visitor.open("/failures", show="overdue")))

    server.post(f"/v1/endpoints/{server.schedule('stale')['endpoint']}/resume")
    server.advance("2027-01-01T04:30:00Z", outage=True)
    assert "within the lateness that its schedule allowed." in visitor.open("/schedules/stale").text
    assert "An outage passed over " in visitor.open("/schedules/outage").text


def test_failures_are_filtered_and_replayed_one_or_all(server, visitor, receiver, endpoint):
    other = server.add_endpoint(receiver.url("/other"))
    receiver.answer = (500, {}, b"disk full")
    for key, delay, target in (("old", 60, endpoint), ("new", 7200, endpoint), ("apart", 7260, other)):
        server.put(key, delaySeconds=delay, endpoint=target, retry=ONCE)
    server.advance("2027-01-01T02:30:00Z")
    receiver.answer = 200

    assert listed(visitor.open("/failures")) == ["apart", "new", "old"]
    assert listed(visitor.open("/failures", within="hour")) == ["apart", "new"]
    assert "disk full" in visitor.open("/failures", schedule="old").text

    assert "Replay queued" in visitor.open("/failures", schedule="old").press("Replay").text
    page = visitor.open("/replay-all", endpoint=endpoint).press("Replay 1 run")
    server.advance("2027-01-01T02:31:00Z")

    assert "Replays queued: 1." in page.text
    assert listed(page) == []
    assert sorted(call.json["schedule"]["key"] for call in receiver.calls[3:]) == ["new", "old"]


@only_sqlite
def test_an_endpoint_shows_its_health_and_backlog(server, visitor, receiver, endpoint):
    receiver.answer = 500
    server.put_many({f"job:{n}": {"delaySeconds": 60, "endpoint": endpoint} for n in range(50)})
    server.advance("2027-01-01T00:01:30Z")

    page = visitor.open("/endpoints", find="mailer")
    waiting = server.items("/v1/occurrences", state="retry_wait")
    overdue = sum(each["nextAttemptAt"] <= "2027-01-01T00:01:30.000Z" for each in waiting)
    assert f"Down {len(receiver.calls)} failures in a row {overdue} oldest" in page.text
    assert "so calls wait until a probe succeeds" in visitor.open("/").text
    assert "Schedules still use this endpoint" in page.follow("mailer").press("Delete").text

    receiver.answer = 200
    page.follow("mailer").press("Probe now")
    server.advance("2027-01-01T01:00:00Z")
    assert "Active None 0 of 100" in visitor.open("/endpoints").text
    assert "No endpoints yet" in page.follow("mailer").press("Delete").text
    assert "succeeded" in visitor.open(f"/occurrences/{server.history('job:0')[0]['id']}").text
    assert visitor.open("/schedules/job:0").follow("Edit").status == 200


def test_the_admin_makes_a_project_and_its_key_and_deletes_them(server, visitor):
    keys = visitor.open("/projects").press("Create project", name="billing")
    key = keys.press("Create key", {"endpoints:read": None}, description="CI").secret
    guest = Visitor.signed_in(Api(server.url, key))

    assert "billing read-only" in guest.open("/").text
    assert guest.open("/endpoints").status == 403
    assert "billing" not in visitor.open("/projects").follow("billing").press("Delete").text
    assert not guest.is_signed_in()


@only_sqlite
def test_with_no_worker_the_overdue_runs_are_listed_with_that_reason(start_server, receiver):
    first = start_server(role="api")
    first.put("job", delaySeconds=60, url=receiver.url())
    first.put("later", delaySeconds=7200, url=receiver.url())
    first.stop()
    visitor = Visitor.signed_in(start_server(role="api", clock="2027-01-01T01:00:00Z"))

    assert (
        "1 call waiting. The oldest is held up by the server being down or behind." in visitor.open("/").text
    )
    page = visitor.open("/failures", show="overdue")
    assert listed(page) == ["job"]
    assert "Waiting job It is due, and has not started. It is held up by the server" in page.text


@only_sqlite
def test_the_next_retry_has_its_time_and_what_holds_it(server, visitor, receiver, endpoint):
    receiver.answer = 500
    retry = {"initialDelaySeconds": 3600, "maxDelaySeconds": 3600}
    server.put("job", delaySeconds=60, endpoint=endpoint, retry=retry)
    server.advance("2027-01-01T00:01:00Z")
    server.post("/v1/endpoints/mailer/pause")

    for now, sentence in (
        ("00:01", "is due Fri 1 Jan 01:01 (in 1 h)"),
        ("02:01", "was due Fri 1 Jan 01:01 (1 h ago)"),
    ):
        server.advance(f"2027-01-01T{now}:00Z")
        assert (
            f"Attempt 2 {sentence}. It is held up by its endpoint being paused."
            in visitor.open("/schedules/job").text
        )


@only_sqlite
def test_a_forecast_warning_is_in_the_dashboards_words(server, visitor, receiver):
    slow = server.add_endpoint(receiver.url(), maxPerSecond=1)
    job = {"cron": "0 9 * * *", "endpoint": slow, "lateness": {"maxStalenessSeconds": 1}}
    server.put_many({f"job:{n}": job for n in range(20)})
    [expected] = server.get("/v1/forecast")["endpoints"]

    text = eventually(lambda: "peaking" in (text := visitor.open("/").text) and text)

    assert f"At 1 a second, about {expected['tooLate']} runs would be skipped" in text
    assert "the first of them due Fri 1 Jan 09:00." in text
    assert "2027-01-01T" not in text


@only_sqlite
def test_an_endpoint_is_found_by_name_id_or_url(visitor, receiver, endpoint):
    for sought in ("mailer", f" {endpoint} ", receiver.url("/hook")):
        assert visitor.open("/endpoints", find=sought).follow("mailer").status == 200
    assert "No endpoint has that" in visitor.open("/endpoints", find="ep_none").text


@only_sqlite
def test_keys_stay_with_their_project_and_confirmations_name_what_goes(server, visitor):
    def questions(page) -> str:
        return " ".join(attributes.get("data-confirm", "") for _, attributes in page.tags)

    billing = server.post("/v1/projects", {"name": "billing"})["project"]["id"]
    made = visitor.open("/keys", project="billing").press("Create key", description="CI")
    [key] = server.items("/v1/keys", project=billing)

    assert f"“CI” ({key['id']}) of the project billing?" in questions(visitor.open("/keys"))
    assert "the project billing and its keys?" in questions(visitor.open("/projects/billing"))
    for page in (made.follow("Go to the keys"), visitor.open("/keys").press("Revoke")):
        assert page.form("Create key").values["project"] == billing


@only_sqlite
def test_a_key_that_only_writes_meets_no_dead_end(server, receiver):
    writer = Visitor.signed_in(server.with_key("schedules:write", "endpoints:write"))
    start = writer.open("/")
    forms = [start.follow("New endpoint"), start.follow("New schedule")]
    saved = [
        forms[0].press("Create endpoint", url=receiver.url(), name="mailer"),
        forms[1].press("Create schedule", endpoint="mailer", key="job"),
    ]

    assert server.schedule("job")["id"] in saved[1].text
    addresses = {address for page in (start, *forms, *saved) for address, _ in page.links}
    assert {writer.open(each).status for each in addresses if not each.endswith("/docs")} == {200}
