from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest

from duebell.client import DuebellError, Jobs, verify
from tests.jobs.apps import OTHER_SECRET, SECRET, app_with
from tests.support.terminal import Terminal

DAILY, DAY = "0 9 * * *", timedelta(days=1)


def statuses(client) -> dict[str, str]:
    return {each.key: each.status for each in client.schedules.list()}


def changes(result) -> list[str]:
    return [f"{each.action} {each.subject}" for each in result.changes]


def test_a_sync_shows_what_differs_and_a_second_changes_nothing(client, receiver):
    url = receiver.url("/jobs")
    planned = app_with(client, report=DAILY).sync(url, dry_run=True)
    assert (statuses(client), list(client.endpoints.list())) == ({}, [])
    assert app_with(client, report=DAILY).sync(url).changes == planned.changes
    assert changes(planned) == ["create endpoint shop", "create shop:report"]
    assert app_with(client, report=DAILY).sync(f" {url}/ ").changes == []

    moved, edited = app_with(client, report="0 7 * * *").sync(receiver.url("/v2")).changes

    assert moved.differences == [f"url: {url}/ -> {receiver.url('/v2/')}"]
    assert edited.differences == ['cron: "0 9 * * *" -> "0 7 * * *"']


def test_a_rename_and_its_rollback_run_each_time_once(client, receiver):
    for name in ("old", "new", "old"):
        app_with(client, **{name: DAILY}).sync(receiver.url())
        client.clock.advance(
            timedelta(hours=9) if not receiver.calls else DAY
        )  # to the very instant of a run

    runs = [(call.json["data"]["job"], call.json["occurrence"]["plannedFor"][:10]) for call in receiver.calls]
    assert runs == [("old", "2027-01-01"), ("new", "2027-01-02"), ("old", "2027-01-03")]
    assert statuses(client) == {"shop:old": "active", "shop:new": "cancelled"}


def test_a_run_that_a_rename_drops_is_reported(client):
    app_with(client, old=DAILY).sync(pull=True)
    client.schedules.trigger("shop:old")

    assert "shop:old loses its waiting run" in app_with(client, new=DAILY).sync().warnings[0]


def test_tasks_and_other_owners_schedules_are_left_alone(client):
    first = app_with(client, report=DAILY)
    first.sync(pull=True)
    app_with(client, "shop-eu", report=DAILY).sync(pull=True)
    first.by_name["remind"].schedule(key="user:1", cron=DAILY)
    first.by_name["remind"].schedule(delay=DAY)
    client.schedules.create(key="shop:by-hand", cron=DAILY, endpoint="shop")
    copied = client.schedules.read("shop:report").schedule.labels
    client.schedules.create(key="shop:copy", cron=DAILY, endpoint="shop", labels=copied)
    others = [each for each in client.schedules.list() if each.key != "shop:report"]

    second = Jobs("shop", client=client)
    second.task(name="other")(lambda run: None)
    result = second.sync()

    assert changes(result) == ["cancel shop:report"]
    assert [each for each in client.schedules.list() if each.key != "shop:report"] == others
    assert "no task remind, and its schedules (at least 2)" in result.warnings[0]


def test_what_an_operator_stopped_stays_stopped(client):
    app_with(client, a=DAILY, b=DAILY).sync(pull=True)
    client.schedules.pause("shop:a")
    client.schedules.cancel("shop:b")

    result = app_with(client, a="@hourly", b=DAILY).sync()

    assert statuses(client) == {"shop:a": "paused", "shop:b": "cancelled"}
    assert [each.split()[0] for each in result.warnings] == ["shop:a", "shop:b:"]


def test_a_refused_sync_changes_nothing(client, receiver, monkeypatch):
    monkeypatch.delenv("DUEBELL_SECRET", raising=False)
    url = receiver.url()
    app_with(client, report=DAILY).sync(url)
    client.schedules.create(key="shop:mine", cron=DAILY, endpoint="shop")
    client.endpoints.create(url, name="blog")
    before = list(client.schedules.list()), list(client.endpoints.list())

    for jobs, where, cause in (
        (app_with(client, renamed="61 * * * *"), {"url": receiver.url("/v2")}, "^renamed: "),
        (app_with(client, "new", report="61 * * * *"), {"url": url}, "^report: "),
        (app_with(client, mine=DAILY), {}, "shop:mine was not made by sync"),
        (app_with(client, "blog"), {"url": url}, "blog was not made by sync"),
        (Jobs("shop", client=client), {}, "has no jobs"),
        (app_with(client), {"pull": True}, "has the mode push"),
        (app_with(client), {"url": url, "pull": True}, "not both"),
        (app_with(client), {"url": "shop.example.com/jobs"}, "must be like"),
        (app_with(client), {"url": client.url}, "Duebell's own URL"),
        (app_with(client, "new"), {}, "Say where the jobs run"),
        (app_with(client, "new", secret=None), {"url": url}, "Set DUEBELL_SECRET"),
    ):
        with pytest.raises(DuebellError, match=cause):
            jobs.sync(**where)

    assert (list(client.schedules.list()), list(client.endpoints.list())) == before


def test_renaming_the_endpoint_lets_an_app_change_to_workers(client, receiver):
    app_with(client, report=DAILY).sync(receiver.url())
    client.endpoints.update("shop", name="shop-old")

    app_with(client, report=DAILY).sync(pull=True)

    assert client.endpoints.read(client.schedules.read("shop:report").schedule.endpoint).mode == "pull"


def at_once(apps, url) -> list:
    ready = Barrier(len(apps))

    def sync(jobs):
        ready.wait()
        return jobs.sync(url)

    with ThreadPoolExecutor(len(apps)) as pool:
        return [change for result in pool.map(sync, apps) for change in changes(result)]


def test_of_many_replicas_one_makes_each_change_and_both_secrets_sign(client, receiver):
    made = at_once([app_with(client, a=DAILY, b=DAILY) for _ in range(7)], receiver.url())
    assert sorted(made) == ["create endpoint shop", "create shop:a", "create shop:b"]

    made = at_once([app_with(client, secret=OTHER_SECRET, a="0 8 * * *", c=DAILY) for _ in range(7)], None)
    client.clock.advance(DAY - timedelta(hours=1))

    assert sorted(each for each in made if "shop:" in each) == [
        "cancel shop:b",
        "create shop:c",
        "update shop:a",
    ]
    assert [call.json["data"]["job"] for call in receiver.calls] == ["a", "c"]
    for secret in (SECRET, OTHER_SECRET):
        verify(receiver.calls[0].body, receiver.calls[0].headers, secret)


def test_a_version_that_syncs_between_anothers_read_and_write_is_not_left_running_too(client, monkeypatch):
    app_with(client, first=DAILY).sync(pull=True)
    batch = client.schedules.batch

    def let_the_other_in(writes):
        monkeypatch.undo()
        app_with(client, second=DAILY).sync()
        return batch(writes)

    monkeypatch.setattr(client.schedules, "batch", let_the_other_in)
    app_with(client, third=DAILY).sync()

    assert statuses(client) == {"shop:first": "cancelled", "shop:second": "cancelled", "shop:third": "active"}


def test_the_command_finds_the_app_or_says_why_not(server, app_folder):
    duebell = Terminal(server)
    source = (
        "from duebell.client import Jobs\njobs = Jobs('shop')\njobs.every(60, name='tick')(lambda run: 0)\n"
    )
    (app_folder / "tiny.py").write_text(source)
    (app_folder / "broken.py").write_text("import not_installed\n")

    planned = duebell("sync", "./tiny.py", "--pull", "--dry-run", "--exit-code", "--json", code=6).json

    assert [each["subject"] for each in planned["changes"]] == ["endpoint shop", "shop:tick"]
    assert "no module absent" in duebell.refusal("sync", "absent:jobs", code=2)
    assert "no Jobs named app" in duebell.refusal("sync", "tiny:app", code=2)
    assert "Name a module" in duebell.refusal("sync", "../tiny.py", code=2)
    assert "No module named 'not_installed'" in duebell("sync", "broken:jobs", code=1).err
