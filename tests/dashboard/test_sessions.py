"""Signing in and out: the cookie, the one-time link, and what ends a session."""

import asyncio
from urllib.parse import urlencode

import pytest

from duebell.dashboard.routes import sign_in_link
from duebell.service.access.sessions import LINK_LIFE, SESSION_LIFE
from tests.dashboard.things import Things, everything
from tests.dashboard.visitor import Visitor
from tests.support.api import Api
from tests.support.marks import only_postgresql, only_sqlite
from tests.tzdata.stored import sql


def new_link(server) -> str:
    return asyncio.run_coroutine_threadsafe(
        sign_in_link(server.node.database, server.url), server.loop
    ).result()


def cookie_flags(page) -> set[str]:
    [cookie] = [
        each for each in page.response.history[0].headers.get_list("set-cookie") if "_session_" in each
    ]
    return set(cookie.lower().split("; ")[1:])


def age_sessions(database, milliseconds):
    sql(database, f"UPDATE sessions SET expires_at = expires_at - {milliseconds}")


def test_a_key_gives_a_fresh_cookie_that_scripts_and_other_sites_cannot_use(server, database):
    visitor = Visitor(server.url)
    door = visitor.open("/failures", show="skipped")
    before = list(visitor.http.cookies.values())

    page = door.press("Sign in", key=f" {server.key}\n")

    [cookie] = [value for name, value in visitor.http.cookies.items() if "_session_" in name]
    assert page.url.raw_path == b"/failures?show=skipped"
    assert cookie_flags(page) == {"httponly", "samesite=lax", "max-age=604800"}
    assert cookie not in before
    assert server.key not in cookie
    assert cookie not in str(sql(database, "SELECT * FROM sessions"))
    assert Api(server.url, cookie).refusal("GET", "/v1/schedules")["code"] == "unauthenticated"
    assert visitor.http.get("/v1/schedules").status_code == 401


@only_sqlite
@pytest.mark.parametrize("header", [("X-Forwarded-Proto", "https"), ("Origin", "https://duebell.example")])
def test_the_cookie_is_secure_when_the_browser_used_https(server, header):
    visitor = Visitor(server.url)
    form = visitor.open("/").form("Sign in")

    page = visitor.post(form.action, form.values | {"key": server.key}, headers=[header])

    assert "secure" in cookie_flags(page)


@only_sqlite
def test_a_wrong_key_is_refused_and_not_echoed(server):
    visitor = Visitor(server.url)

    page = visitor.open("/").press("Sign in", key="dbk_mistyped")

    assert (page.status, page.errors) == (403, {"key": "This key is unknown or revoked."})
    assert "dbk_mistyped" not in page.html
    assert not visitor.is_signed_in()


@only_sqlite
def test_signing_in_leads_only_to_our_own_pages(server):
    visitor = Visitor(server.url)
    for wanted in ("//example.com", "https://example.com", "/\\example.com", "a/../..", "keys\r\nX: y"):
        values = visitor.open("/sign-in").form("Sign in").values | {"key": server.key}
        page = visitor.post(f"/sign-in?{urlencode({'next': wanted})}", values, follow_redirects=False)
        assert page.response.headers["location"] == "./"


def test_revoking_a_key_ends_its_sessions_and_no_others(server, visitor):
    made = server.post("/v1/keys", {"scopes": ["schedules:read"]})
    guest = Visitor.signed_in(Api(server.url, made["secret"]))

    page = visitor.open("/keys").press("Revoke")

    assert "Key revoked" in page.text
    assert not guest.is_signed_in()


@only_postgresql
def test_a_session_works_on_every_node_and_ends_on_all_of_them(server, start_server, endpoint):
    made = server.post("/v1/keys", {"scopes": ["endpoints:read", "endpoints:write"]})
    visitor, other = Visitor.signed_in(Api(server.url, made["secret"])), start_server()
    pause = visitor.open(f"/endpoints/{endpoint}").form("Pause")

    page = visitor.post(f"{other.url}/endpoints/{endpoint}", pause.values)
    server.call("DELETE", f"/v1/keys/{made['key']['id']}")

    assert page.form("Resume")
    assert visitor.open(f"{other.url}/endpoints").url.path == "/sign-in"


def test_signing_out_ends_the_session_even_for_a_copied_cookie(server, visitor):
    copy = Visitor(server.url)
    copy.http.cookies.update(visitor.http.cookies)
    assert copy.is_signed_in()

    assert visitor.open("/").press("Sign out").url.path == "/sign-in"
    assert not copy.is_signed_in()


@pytest.mark.parametrize("way", ["key", "link"])
def test_signing_in_again_ends_the_earlier_session(server, visitor, way):
    copy = Visitor(server.url)
    copy.http.cookies.update(visitor.http.cookies)

    if way == "key":
        visitor.open("/sign-in").press("Sign in", key=server.key)
    else:
        visitor.open(new_link(server))

    assert (visitor.is_signed_in(), copy.is_signed_in()) == (True, False)
    assert len(visitor.http.cookies) == len(copy.http.cookies)


@only_sqlite
def test_every_form_waits_through_an_ended_session_and_goes_to_no_other_project(server, receiver, database):
    things, visitor = Things.build(server, receiver), Visitor.signed_in(server)
    outsider = server.with_key(project=server.post("/v1/projects", {"name": "other"})["project"]["id"]).key
    for path, values in things.changes:
        server.advance("2027-01-01T01:30:00Z")  # so that the last form's call has been recorded
        values, before = values | {"token": visitor.token()}, everything(server)
        age_sessions(database, SESSION_LIFE)

        page = visitor.post(path, values).press("Sign in", key="dbk_mistyped").press("Sign in", key=outsider)
        assert "this form is from another" in page.errors["key"]
        page = page.press("Sign in", key=server.key)

        assert everything(server) == before
        assert page.form("Send it now").values == values | {"token": visitor.token()}
        assert page.press("Send it now").status == 200


@only_sqlite
def test_a_form_that_a_later_session_sends_again_takes_effect_once(server, visitor, endpoint):
    form = visitor.open("/new-schedule")
    form.press("Create schedule", cron="@daily", endpoint=endpoint)
    visitor.open("/sign-in").press("Sign in", key=server.key)

    form.press("Create schedule", cron="@daily", endpoint=endpoint).press("Send it now")

    assert len(server.items("/v1/schedules")) == 1


def test_a_session_outlives_the_test_clock_but_not_a_week(server, visitor, database):
    server.advance("2028-01-01T00:00:00Z")
    assert visitor.is_signed_in()

    age_sessions(database, SESSION_LIFE)
    assert not visitor.is_signed_in()


def test_a_link_signs_in_as_the_admin_once(server):
    link, first, second = new_link(server), Visitor(server.url), Visitor(server.url)
    second.http.head(link)  # as a terminal or a chat does for its preview
    second.http.cookies.clear()
    second.http.cookies.set("duebell_session_0", link.partition("=")[2])
    assert not second.is_signed_in()

    assert first.open(link).follow("Keys").status == 200
    assert "has been used or has expired" in second.open(link).text
    assert not second.is_signed_in()


def test_a_link_expires(server, database):
    link = new_link(server)
    age_sessions(database, LINK_LIFE)

    assert "has been used or has expired" in Visitor(server.url).open(link).text


@only_sqlite
def test_a_used_link_lets_through_a_browser_that_is_signed_in(server):
    link, visitor = new_link(server), Visitor(server.url)
    visitor.open(link)

    assert visitor.open(link).url.path == "/"
