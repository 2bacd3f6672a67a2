"""The dashboard in Chromium. Every test also fails on any error in the console."""

import json

from playwright.sync_api import expect

from tests.dashboard.browsing import follow, press, sign_in
from tests.support.marks import only_sqlite

pytestmark = only_sqlite

MARKUP = "\"'></textarea></title><img id=injected src=x onerror=alert(1)><b>{{7*7}}&amp;"


def test_create_a_cron_see_it_run_then_find_and_replay_a_failure(page, server, receiver):
    follow(page, "Create the first schedule")
    preview = page.locator("#preview")
    expect(page.get_by_label("Time zone")).to_have_value("America/New_York")
    page.get_by_label("Cron expression").fill("*/90 * * * *")
    expect(preview).to_contain_text("Cron expression:")
    page.get_by_label("Cron expression").fill("30 9 * * *")
    page.get_by_label("Time zone").fill("Europe/London")
    expect(preview.locator("li").first).to_have_text(
        "Fri 1 Jan 2027 09:30 GMT in 9 h 30 min · Fri 1 Jan 2027 04:30 your time"
    )
    page.get_by_label("URL", exact=True).fill(receiver.url("/digest"))
    page.get_by_label("Key", exact=True).fill("digest")
    press(page, "Create schedule")
    expect(page.locator("#secret")).to_contain_text("whsec_")
    follow(page, "Go to the schedule")

    server.put("invoices", delaySeconds=60, url=receiver.url("/invoices"), retry={"maxAttempts": 2})
    receiver.answer = lambda call: (503, {}, b"the ledger is locked") if call.path == "/invoices" else 200
    server.advance("2027-01-01T10:00:00Z")
    page.clock.fast_forward(10_000)  # the page refreshes itself
    expect(page.locator("#timeline li.run").last).to_contain_text("Fri 1 Jan 04:30 Succeeded")

    follow(page, "Overview")
    expect(page.locator(".trouble")).to_contain_text("invoices")
    follow(page, "All 1 owed")
    page.get_by_text("Gave up after 2 attempts").click()
    expect(page.get_by_label("Response body")).to_have_text("the ledger is locked")
    expect(page.get_by_label("Response body")).to_be_visible()

    receiver.answer = 200
    press(page, "Replay")
    server.advance("2027-01-01T10:00:01Z")
    page.clock.fast_forward(10_000)
    expect(page.locator(".heading")).to_contain_text("Succeeded A replay of the run planned for Thu 31 Dec")
    assert [call.path for call in receiver.calls] == ["/invoices", "/invoices", "/digest", "/invoices"]


def test_markup_shows_as_text_and_no_page_is_wider_than_a_phone(page, server, receiver):
    receiver.answer = (500, {"Content-Type": "text/html"}, (MARKUP + "x" * 300).encode())
    hook = {"description": MARKUP, "headers": {"X-Note": MARKUP}}
    url = receiver.url("/'&lt;b&gt;" + "x" * 200)
    endpoint = server.add_endpoint(url, **hook)
    server.post("/v1/keys", {"scopes": ["schedules:read"], "description": MARKUP})
    labels, data, key = {MARKUP.replace("=", ":"): MARKUP}, {"<i>": MARKUP}, "k" * 200
    fields = {"description": MARKUP, "labels": labels, "data": data, "retry": {"maxAttempts": 1}}
    run = server.put(key, cron="@hourly", endpoint=endpoint, **fields)["occurrence"]["id"]
    server.advance("2027-01-01T01:30:00Z")
    label, quoted = "=".join(*labels.items()), json.dumps(MARKUP)
    shown = {
        "/": [MARKUP],
        "/schedules": [MARKUP, label],
        f"/schedules/{key}": [MARKUP + "x", label, quoted],
        f"/schedules/{key}/edit": [MARKUP, label, quoted],
        f"/occurrences/{run}": [MARKUP],
        "/failures": [MARKUP],
        "/endpoints": [url],
        f"/endpoints/{endpoint}": [url, f"X-Note: {MARKUP}"],
        f"/endpoints/{endpoint}/edit": [f"X-Note: {MARKUP}"],
        "/keys": [MARKUP],
        "/events": [MARKUP],
        f"/schedules/{key}/year": [key],
        "/projects": [],
        "/usage": [],
    }
    page.set_viewport_size({"width": 360, "height": 700})
    for path, texts in shown.items():
        page.goto(path)
        content = page.locator("main").text_content()

        assert [text for text in texts if text not in content] == [], path
        assert page.locator("#injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path

    page.goto("/new-schedule")
    page.get_by_label("Time zone").fill("<img id=injected src=x>")
    expect(page.locator("#preview")).to_contain_text("Time zone:")
    assert page.locator("#injected").count() == 0


def test_the_keyboard_reaches_a_schedule_and_a_refresh_keeps_its_place(page, server, endpoint):
    server.put_many({key: {"cron": "@hourly", "endpoint": endpoint} for key in ("job:a", "job:b", "other")})
    with page.expect_navigation():
        page.keyboard.type("gs")
    with page.expect_navigation():
        page.keyboard.type("/job:\n")
    page.keyboard.type("jjjk")
    expect(page.locator(":focus")).to_have_text("job:a")

    server.advance("2027-01-01T01:00:00Z")
    page.clock.fast_forward(10_000)
    expect(page.locator(".strip")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("job:a")


def test_cancelling_asks_first_and_a_double_click_still_shows_a_new_key(page, server, endpoint):
    server.put("job", cron="@hourly", endpoint=endpoint)
    page.goto("/schedules/job")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Cancel").click()
    assert server.schedule("job")["status"] == "active"
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Cancel")
    assert server.schedule("job")["status"] == "cancelled"

    follow(page, "Keys")
    was_sent = page.evaluate("""() => {
        const form = document.querySelector("form.card"), sent = [];
        addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
        form.requestSubmit();
        form.requestSubmit();
        return sent;
    }""")
    assert was_sent == [True, False]
    expect(page.locator("#secret")).to_contain_text("dbk_")


def test_a_discarded_choice_does_not_come_back(page, server, endpoint):
    before = server.put("job", cron="@daily", endpoint=endpoint)["schedule"]
    page.goto("/schedules/job/edit")
    page.get_by_text("Expiry, spread, lateness, delivery and retries").click()
    page.get_by_label("Method").select_option("DELETE")
    follow(page, "Discard")

    page.go_back()
    press(page, "Save changes")

    assert server.schedule("job") == before


def test_a_refresh_goes_on_around_focus_scrolling_and_open_details(page, server, receiver, endpoint):
    receiver.answer = (500, {}, b"line\n" * 200)
    server.put("job", cron="@hourly", endpoint=endpoint, retry={"maxAttempts": 1})
    server.advance("2027-01-01T01:00:00Z")
    page.goto("/failures")
    page.locator("summary").press("Enter")
    body = page.get_by_label("Response body").last
    body.evaluate("pre => pre.scrollTop = 90")

    for hour, place in enumerate(("summary", "li a.name", "li button"), 2):
        focused = page.locator(place).last
        focused.focus()
        server.advance(f"2027-01-01T0{hour}:00:00Z")
        page.clock.fast_forward(10_000)

        expect(page.locator("li.run")).to_have_count(hour)
        expect(focused).to_be_focused()
        assert body.evaluate("pre => pre.scrollTop") == 90


def test_a_refresh_puts_no_other_button_under_the_keyboard_and_notices_a_deletion(page, server, endpoint):
    tab = page.context.new_page()  # whose console may report the 404
    tab.goto("/endpoints/mailer")
    tab.get_by_role("button", name="Pause").focus()
    server.post("/v1/endpoints/mailer/pause")
    tab.clock.fast_forward(10_000)
    expect(tab.get_by_role("button", name="Resume")).not_to_be_focused()

    server.call("DELETE", "/v1/endpoints/mailer")
    tab.clock.fast_forward(10_000)
    expect(tab.locator("h1")).to_have_text("Not found")


def test_a_slash_reaches_the_search_and_replay_all_takes_what_is_typed(page, server, receiver, endpoint):
    receiver.answer = 500
    for key in ("one", "other"):
        server.put(key, delaySeconds=60, endpoint=endpoint, retry={"maxAttempts": 1})
    server.advance("2027-01-01T00:02:00Z")
    with page.expect_navigation():
        page.keyboard.press("/")
    expect(page.get_by_label("Search by key")).to_be_focused()

    follow(page, "Failures")
    with page.expect_navigation():
        page.keyboard.type("/other\n")
    expect(page.locator("h1")).to_have_text("Failures")
    page.get_by_label("Schedule", exact=True).fill("one")
    press(page, "Replay all…")
    expect(page.locator("main")).to_contain_text("runs that are owed, of the schedule one.")
    press(page, "Replay 1 run")

    assert [len(server.history(key)) for key in ("one", "other")] == [2, 1]


def test_no_filter_is_clipped_and_no_long_project_name_hides_a_button(page, server, endpoint):
    clipped = """fields => fields.filter((field) => {
        const copy = document.createElement("span");
        copy.textContent = field.placeholder ?? [...field.options].map((each) => each.text).join("\\n");
        Object.assign(copy.style, { position: "absolute", whiteSpace: "pre", fontSize: "16px" });
        return field.form.appendChild(copy).offsetWidth > field.clientWidth - 20;
    }).map((field) => field.name)"""
    covered = """buttons => buttons.filter((button) => {
        button.scrollIntoView({ block: "center" });
        const { x, y, width, height } = button.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) !== button;
    }).map((button) => button.textContent)"""
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/schedules", "/failures"):
        page.goto(path)
        assert page.locator(".filters :is(select, [placeholder])").evaluate_all(clipped) == []

    project = server.post("/v1/projects", {"name": "w" * 200})["project"]["id"]
    key = server.with_key(project=project).key
    for width in (360, 1100):
        page.set_viewport_size({"width": width, "height": 700})
        for path in ("/keys", "/projects"):
            page.goto(path)
            assert page.locator("button").evaluate_all(covered) == [], (path, width)
            assert page.evaluate("document.documentElement.scrollWidth") == width
    page.goto("/sign-in")
    sign_in(page, key)
    assert page.locator("header.top").bounding_box()["height"] < 60


def test_choosing_pull_hides_the_fields_that_it_lacks(page):
    page.goto("/new-endpoint")
    page.get_by_label("Mode").select_option("pull")

    for label in ("URL", "While it is down", "Secret headers", "Secret values"):
        expect(page.get_by_label(label, exact=True)).to_be_hidden()
    press(page, "Create endpoint")
    expect(page.locator("main")).to_contain_text("Workers claim its calls at")


def test_a_phone_reaches_a_run_and_a_charts_values_without_a_mouse(page, server, receiver, endpoint):
    receiver.answer = 500
    server.put("job", delaySeconds=60, endpoint=endpoint, retry={"maxAttempts": 1})
    server.advance("2027-01-01T00:02:00Z")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/")

    page.get_by_text("Show the values").first.click()
    expect(page.locator(".values li").first).to_be_visible()
    expect(page.locator(".values li").first).to_contain_text("0 succeeded, 0 skipped, 1 failed")
    link = page.locator(".trouble [data-row]")
    link.scroll_into_view_if_needed()
    box = link.bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 20)
    assert "/occurrences/" in page.url
