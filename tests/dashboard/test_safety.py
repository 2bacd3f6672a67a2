"""Who may see and change what, and what a page may load."""

import re

import pytest

from tests.dashboard.things import SECRET_HEADER, Things, everything
from tests.dashboard.visitor import Visitor
from tests.support.marks import only_sqlite


@pytest.fixture
def things(server, receiver) -> Things:
    return Things.build(server, receiver)


def statuses(visitor, changes, token, **options) -> set[int]:
    return {visitor.post(path, values | {"token": token}, **options).status for path, values in changes}


@only_sqlite
def test_the_admin_can_open_every_page_and_send_every_form(visitor, things):
    assert {visitor.open(path).status for path in things.pages} == {200}
    assert statuses(visitor, things.changes, visitor.token()) == {200}


def test_without_a_session_everything_leads_to_signing_in(server, things):
    stranger, before = Visitor(server.url), everything(server)
    token = stranger.open("/").form("Sign in").values["token"]

    pages = [stranger.open(path) for path in things.pages]

    assert {page.url.path for page in pages} == {"/sign-in"}
    assert statuses(stranger, things.changes, token) == {403}
    assert everything(server) == before


def test_a_form_from_elsewhere_changes_nothing(server, visitor, things):
    changes = [*things.changes, ("/sign-out", {}), ("/sign-in", {"key": server.key})]
    before, token = everything(server), visitor.token()

    assert statuses(visitor, changes, "") == {403}
    assert statuses(visitor, changes, Visitor.signed_in(server).token()) == {403}
    assert statuses(visitor, changes, token, headers={"Sec-Fetch-Site": "same-site"}) == {403}
    for path, values in changes:
        visitor.open(path, **values, token=token)
    assert everything(server) == before
    assert visitor.is_signed_in()


def test_a_read_only_key_is_offered_no_change_and_can_make_none(server, things):
    reader = Visitor.signed_in(server.with_key("schedules:read", "endpoints:read"))
    changes = [*things.changes, (f"/endpoints/{things.endpoint}", {"action": "delete"})]
    changes.append((f"/endpoints/{things.endpoint}/edit", {"url": "http://127.0.0.1/moved"}))
    before = everything(server)

    for path in things.pages:
        page = reader.open(path)
        assert page.status == (200 if path in things.lists + things.details else 403)
        assert [form.button for form in page.forms] == ["Sign out"]
        assert not {"Edit", "New schedule", "New endpoint", "Keys"} & {text for _, text in page.links}
    assert statuses(reader, changes, reader.token()) == {403}
    assert everything(server) == before


@only_sqlite
def test_each_scope_shows_only_its_own_things(server, receiver, things):
    schedules = Visitor.signed_in(server.with_key("schedules:read"))
    endpoints = Visitor.signed_in(server.with_key("endpoints:read"))

    assert [path for path in things.pages if receiver.url() in schedules.open(path).html] == []
    assert [path for path in things.pages if "report" in endpoints.open(path).text] == []
    assert "it broke" in schedules.open("/failures").text
    assert receiver.url() in endpoints.open("/").text


def test_another_projects_things_do_not_exist(server, things):
    outsider = Visitor.signed_in(server.with_key(project=things.project))
    filtered = [f"/{noun}?endpoint={things.endpoint}" for noun in ("schedules", "failures")]
    before = everything(server)

    assert {outsider.open(path).status for path in things.details + things.editors} == {404}
    for path in [*things.lists, *filtered, f"/failures?schedule={things.schedule}"]:
        assert not re.search("report|mailer|it broke|works|pager", outsider.open(path).html)
    assert statuses(outsider, things.changes_to_things, outsider.token()) == {404}
    assert statuses(outsider, [("/preview", {"id": things.schedule})], outsider.token()) == {404}
    assert "Nothing to replay" in outsider.open("/replay-all").text
    assert everything(server) == before


def test_a_secret_is_shown_once_and_never_again(visitor, things):
    rotated = visitor.open(f"/endpoints/{things.endpoint}/secret").press("Rotate secret").secret
    key_form = visitor.open("/keys")
    key = key_form.press("Create key").secret
    refused = visitor.open("/new-endpoint").press("Create endpoint", secretHeaders=f"X-Key: {SECRET_HEADER}")

    pages = [refused, key_form.press("Create key"), *map(visitor.open, things.pages)]

    assert rotated.startswith("whsec_")
    assert key.startswith("dbk_")
    assert "enter these again" in refused.errors["secretHeaders"]
    for secret in (*things.secrets, rotated, key):
        assert [page.url for page in pages if secret in page.html] == []


@only_sqlite
def test_every_page_forbids_and_needs_nothing_inline_or_foreign(server, visitor, things):
    for page in [*map(visitor.open, [*things.pages, "/schedules/none"]), Visitor(server.url).open("/")]:
        headers = page.response.headers
        policy = dict(part.split(" ", 1) for part in headers["content-security-policy"].split("; "))
        assert set(policy.values()) == {"'none'", "'self'"}
        assert {policy[name] for name in ("default-src", "frame-ancestors", "base-uri")} == {"'none'"}
        assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")
        for tag, attributes in page.tags:
            assert not any(name == "style" or name.startswith("on") for name in attributes)
            assert tag != "style"
            assert tag != "script" or "src" in attributes
            assert (
                page.url.join(attributes.get("src") or attributes.get("href", "")).netloc == page.url.netloc
            )
