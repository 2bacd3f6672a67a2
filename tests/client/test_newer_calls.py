"""Versions, projects, and what a call says of its time."""

from datetime import UTC, datetime

from duebell.client import Change, Client, read_call


def test_a_stale_write_to_a_deleted_key_has_no_schedule(client, receiver):
    definition = {"cron": "@daily", "url": receiver.url()}
    assert client.schedules.replace("a", version=0, **definition).schedule.version == 0
    assert client.schedules.delete("a", version=2).result == "deleted"

    stale = client.schedules.replace("a", version=1, **definition)
    results = client.schedules.batch(
        [
            Change.cancel("b", version=2),
            Change.put("b", version=1, **definition),
            Change.delete("b", version=2),
        ]
    )

    assert (stale.schedule, [each.code for each in stale.warnings]) == (None, ["stale_version"])
    assert client.schedules.cancel("c", version=1).schedule is None
    assert [each.result for each in results] == ["cancelled", "unchanged", "unchanged"]
    assert list(client.schedules.list()) == []


def test_a_delivery_has_its_origin_and_local_time_and_none_is_data(client, receiver):
    client.schedules.replace("a", cron="0 9 * * *", time_zone="Asia/Tokyo", url=receiver.url(), data=7)
    late = datetime(2026, 12, 30, 23, tzinfo=UTC)

    client.schedules.trigger("a", planned_for=late)
    receiver.wait_for(1)
    client.schedules.trigger("a", data=None)

    first, second = (read_call(call.body, call.headers) for call in receiver.wait_for(2))
    assert (first.origin, first.time_zone, first.local_time) == (
        "trigger",
        "Asia/Tokyo",
        datetime(2026, 12, 31, 8),
    )
    assert (first.data, second.data) == (7, None)


def test_the_project_comes_from_the_argument_or_else_the_environment(client, server, monkeypatch):
    for name in "ab":
        client.projects.create(name)
    monkeypatch.setenv("DUEBELL_PROJECT", "a")

    for given, wanted in ((None, "a"), ("b", "b"), ("", "default")):
        with Client(server.url, server.key, project=given) as other:
            assert other.usage.read().project.name == wanted
