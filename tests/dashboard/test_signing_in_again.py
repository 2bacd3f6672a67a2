"""One browser with several tabs, sessions and installations, in Chromium."""

from playwright.sync_api import expect

from tests.dashboard.browsing import press, sign_in
from tests.support.marks import only_sqlite
from tests.support.nginx import nginx

pytestmark = only_sqlite


def key_of_new_project(server, name: str):
    return server.with_key(project=server.post("/v1/projects", {"name": name})["project"]["id"])


def project_at(page, address: str) -> str | None:
    page.goto(address)
    return None if "/sign-in" in page.url else page.get_by_title("Project").text_content()


def test_installations_and_paths_of_one_host_keep_their_own_sessions(page, server, start_server, tmp_path):
    other = start_server(database=f"sqlite:///{tmp_path}/other/duebell.db", data_dir=tmp_path / "other")
    places = (
        f"location /same/ {{ proxy_pass {server.url}/; }} location /other/ {{ proxy_pass {other.url}/; }}"
    )
    with nginx(tmp_path, places) as origin:
        for address, project in ((f"{origin}/other/", "preview"), (f"{other.url}/", "staging")):
            assert project_at(page, address) is None
            sign_in(page, key_of_new_project(other, project).key)
            assert (project_at(page, address), project_at(page, "/")) == (project, "default")

        page.goto(f"{origin}/same/sign-in")
        sign_in(page, key_of_new_project(server, "billing").key)
        assert project_at(page, f"{origin}/same/") == "billing"
        press(page, "Sign out")

        assert [project_at(page, each) for each in (f"{origin}/same/", "/")] == [None, None]
        assert project_at(page, f"{origin}/other/") == "preview"


def test_an_open_tab_neither_shows_nor_changes_the_project_of_a_later_sign_in(page, server, receiver):
    billing = key_of_new_project(server, "billing")
    for api, words in ((server, "Ours"), (billing, "Theirs")):
        api.put("job", cron="@daily", url=receiver.url(), description=words)
    page.goto("/schedules/job")
    second = page.context.new_page()
    second.goto("/sign-in")
    sign_in(second, billing.key)

    page.clock.fast_forward(10_000)

    expect(page.locator("#stale")).to_contain_text("now signed in to the project billing")
    assert "Ours" in page.content()
    assert "Theirs" not in page.content()
    press(page, "Pause")
    expect(page.locator("#key-note")).to_contain_text("this form is from another")
    assert [api.schedule("job")["status"] for api in (server, billing)] == ["active", "active"]


def test_what_was_typed_is_saved_after_the_session_and_its_cookie_expired(page, server, receiver):
    page.goto("/new-schedule")
    page.get_by_label("Cron expression").fill("30 9 * * *")
    page.get_by_label("URL", exact=True).fill(receiver.url())
    page.get_by_label("Key", exact=True).fill("digest")
    page.locator("[name=data]").fill('{\n  "to": "<é & \\"ü\\">"\n}')
    [session] = [each["name"] for each in page.context.cookies() if "_session_" in each["name"]]
    page.context.clear_cookies(name=session)

    press(page, "Create schedule")
    expect(page.get_by_role("status")).to_contain_text("What you entered is kept")
    sign_in(page, server.key)
    press(page, "Send it now")

    schedule = server.schedule("digest")
    assert (schedule["recurrence"]["cron"], schedule["data"]) == ("30 9 * * *", {"to": '<é & "ü">'})
