"""Every page with keys that must not see or change everything. The table of routes decides what is tried."""

import re

import pytest

from duebell.dashboard.routes import ADMIN_PAGES, project_pages
from tests.dashboard.things import Things, everything
from tests.dashboard.visitor import Visitor
from tests.support.api import ALL_SCOPES, Api
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

pytestmark = only_sqlite

ENTERED = "/in/default"


@pytest.fixture
def things(server, receiver) -> Things:
    return Things.build(server, receiver)


def signed_in(server, **key) -> Visitor:
    return Visitor.signed_in(
        Api(server.url, server.post("/v1/keys", {"scopes": ALL_SCOPES, **key})["secret"])
    )


def every_request(things: Things, place: str = "") -> list[tuple[str, dict | None]]:
    """Each is an address with a form, or with None to open it. A route that has none fails here."""
    forms = [
        *things.changes,
        (f"/endpoints/{things.endpoint}/edit", {"url": "http://127.0.0.1/moved"}),
        ("/preview", {"id": things.schedule}),
    ]
    requests = []
    for path, get, post in [*project_pages(), *([] if place else ADMIN_PAGES)]:
        pattern = path.replace("{ref}", "[^/]+")
        for page, known in ((get, [(each, None) for each in things.pages]), (post, forms)):
            found = [(place + address, form) for address, form in known if re.fullmatch(pattern, address)]
            assert bool(found) == bool(page), f"Things lacks a request for {path}"
            requests += found
    return requests


def send(visitor: Visitor, requests, token: str) -> list:
    return [
        visitor.open(address) if form is None else visitor.post(address, form | {"token": token})
        for address, form in requests
    ]


def test_another_projects_key_learns_and_changes_nothing(server, things):
    outsider = signed_in(server, project=things.project)
    before, token = everything(server), outsider.token()

    pages = send(outsider, every_request(things), token)
    entered = send(outsider, every_request(things, ENTERED), token)

    assert [page.url for page in pages if re.search(r"report\b|it broke|2027-02-01|pager ", page.text)] == []
    assert {page.status for page in [*entered, outsider.open("/in/no-such-project/")]} == {403}
    assert everything(server) == before


def test_a_key_with_a_prefix_learns_nothing_of_other_schedules(server, visitor, things):
    server.put("mine:job", cron="0 9 * * *", endpoint=things.endpoint)
    eventually(lambda: "25 calls" in visitor.open("/").text)  # so the whole project's forecast is kept
    narrow = signed_in(server, keyPrefix="mine:")
    before = server.schedule("report"), server.history("report")

    overview = eventually(lambda: "peaking" in (text := narrow.open("/").text) and text)
    requests = every_request(things)
    pages = send(narrow, requests, narrow.token())

    assert "Owed 0 Retrying 0 Overdue 0 Runs next All schedules mine:job" in overview
    assert "1 call, peaking at 09:00 with 1" in overview
    for (address, form), page in zip(requests, pages, strict=True):
        if any(id in f"{address} {form}" for id in (things.schedule, things.occurrence, things.event)):
            assert page.status == 404, address
        else:
            assert not re.search(rf">report<|it broke|{things.schedule}|{things.occurrence}", page.html), (
                address
            )
    assert {narrow.open(path).status for path in ("/usage", "/alerts", "/new-calendar")} == {403}
    assert (server.schedule("report"), server.history("report")) == before
    assert (
        "begins with mine:"
        in narrow.open("/new-schedule").press("Create schedule", key="x", endpoint="mailer").errors["key"]
    )


def test_an_expired_key_ends_its_session(server, things):
    key = server.post("/v1/keys", {"scopes": ALL_SCOPES, "expiresAt": "2027-01-01T01:31:00Z"})["secret"]
    expired = Visitor.signed_in(Api(server.url, key))
    token = expired.token()
    server.advance("2027-01-01T01:31:00Z")
    before = everything(server)

    pages = send(expired, every_request(things) + every_request(things, ENTERED), token)

    assert {form.button for page in pages for form in page.forms} == {"Sign in"}
    assert expired.open("/").press("Sign in", key=key).errors["key"] == "This key has expired."
    assert everything(server) == before


def test_a_suspended_project_says_so_and_only_reads(server, visitor, things):
    member = signed_in(server)
    visitor.open("/projects/default").press("Suspend")
    before, requests = everything(server), every_request(things)

    pages = send(member, requests, member.token())

    for (address, form), page in zip(requests, pages, strict=True):
        assert page.status == (200 if form is None and address in things.lists + things.details else 403), (
            address
        )
        assert "This project is suspended." in page.text
    assert everything(server) == before
    visitor.open("/projects/default").press("Lift the suspension")
    assert "is suspended" not in member.open("/").text
