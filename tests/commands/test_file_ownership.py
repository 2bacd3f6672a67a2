"""What a file may change: its own schedules, endpoints and pauses."""

import json

import pytest

from tests.commands.snapshots import everything
from tests.support.relay import Relay

DAILY = {"cron": "0 9 * * *"}


def keys(server):
    return sorted(each["key"] for each in server.items("/v1/schedules"))


@pytest.fixture
def api_file(file, receiver):
    """Writes a file with one schedule, which calls the endpoint `api`."""

    def write(name, path=None, **settings):
        endpoints = {"api": {"url": receiver.url(path or f"/{name}"), **settings}}
        return file({"key": f"{name}-job", **DAILY, "endpoint": "api"}, name=name, endpoints=endpoints)

    return write


def apply_during(cli, server, path, request, interfere, *flags):
    """Apply the file, and call `interfere` just before the request with this path arrives."""

    def answer(call):
        if call.path == request:
            interfere()
        return relay.forward(call)

    with Relay(server) as relay:
        relay.answer = answer
        return cli("apply", path, "--yes", *flags, "--url", relay.url(""), code=1).err


def test_nothing_is_applied_until_unlisted_schedules_are_pruned_or_kept(cli, server, file):
    cli("apply", file({"key": "at-8", "cron": "0 8 * * *"}), "--yes")
    before, edited = everything(server), file({"key": "at-9", **DAILY})

    refusal = cli("apply", edited, "--yes", code=1).err
    assert all(word in refusal for word in ("at-8", "--prune", "--keep"))
    cli("apply", edited, "--yes", "--prune", "--keep", code=2)
    assert everything(server) == before

    cli("apply", edited, "--yes", "--keep")
    assert keys(server) == ["at-8", "at-9"]
    assert cli("diff", edited, "--exit-code", "--json", code=6).json["leftovers"] == ["at-8"]
    cli("diff", edited, "--exit-code", "--keep")
    cli("apply", edited, "--yes", "--prune")
    assert keys(server) == ["at-9"]


def test_an_unlisted_schedule_that_has_finished_holds_nothing_up(cli, server, file):
    daily = {"key": "daily", **DAILY}
    cli("apply", file(daily, {"key": "once", "at": "2027-01-01T01:00:00Z"}), "--yes")
    server.advance("2027-01-01T02:00:00Z")

    cli("diff", "-", "--exit-code", stdin=cli("export").out)
    cli("apply", file(daily | {"data": 1}), "--yes")
    assert keys(server) == ["daily", "once"]
    cli("apply", file(daily), "--yes", "--prune")
    assert keys(server) == ["daily"]


@pytest.mark.parametrize("is_recorded", [True, False], ids=["owned", "applied-by-the-first-release"])
def test_another_files_endpoint_changes_only_when_taken_over(cli, server, api_file, receiver, is_recorded):
    if is_recorded:
        cli("apply", api_file("production"), "--yes")
    else:
        id = server.add_endpoint(receiver.url("/production"), name="api")
        server.put("production-job", **DAILY, endpoint=id, labels={"duebell-file": "production"})
    cli("diff", api_file("production"), "--exit-code")
    before = everything(server)

    other_token = {"path": "/production", "secretHeaders": {"X-Token": "${TOKEN}"}}
    for settings in ({}, other_token):
        refusal = cli.refusal("apply", api_file("staging", **settings), "--yes", env={"TOKEN": "t"})
        assert "api: the file named production owns it" in refusal
    assert everything(server) == before

    cli("apply", api_file("production", maxPerSecond=5), "--yes")
    cli("apply", api_file("staging", "/production", maxPerSecond=5), "--yes")  # which changes nothing in it
    cli.refusal("apply", api_file("staging"), "--yes")
    assert (
        'owner: "production" -> "staging"' in cli("apply", api_file("staging"), "--yes", "--take-over").rows
    )
    assert "named staging owns it" in cli.refusal("diff", api_file("production"))


def test_the_secrets_of_another_files_endpoint_are_not_overwritten(cli, server, api_file, receiver):
    alike = {"path": "/", "secretHeaders": {"X-Token": "${TOKEN}"}}
    cli("apply", api_file("production", **alike), "--yes", env={"TOKEN": "production"})

    cli.refusal("apply", api_file("staging", **alike), "--yes", env={"TOKEN": "staging"})

    server.advance("2027-01-01T09:00:00Z")
    assert [call.headers["x-token"] for call in receiver.calls] == ["production"]


@pytest.mark.parametrize("exists", [True, False])
def test_of_two_files_that_want_one_endpoint_at_once_the_second_fails(
    cli, server, api_file, receiver, exists
):
    if exists:
        server.add_endpoint(receiver.url("/by-hand"), name="api")

    def first():
        [id] = [each["id"] for each in server.items("/v1/endpoints")] or [None]
        endpoint = {"name": "api", "url": receiver.url("/production")}
        operation = {"op": "update", "ref": id} if id else {"op": "create"}
        operation |= {"file": "production", "endpoint": endpoint}
        server.post("/v1/batch/endpoints", {"operations": [operation]})

    apply_during(cli, server, api_file("staging"), "/v1/batch/endpoints", first)

    assert [each["url"] for each in server.items("/v1/endpoints")] == [receiver.url("/production")]
    assert keys(server) == []


def test_of_two_files_that_want_one_new_key_at_once_the_second_fails(cli, server, file, receiver):
    def first():
        server.put("a", cron="@weekly", url=receiver.url(), labels={"duebell-file": "first"})

    path = file({"key": "a", **DAILY, "paused": True}, name="second")

    assert "a: It changed on the server" in apply_during(cli, server, path, "/v1/batch", first)
    assert (server.schedule("a")["labels"], server.schedule("a")["status"]) == (
        {"duebell-file": "first"},
        "active",
    )


def test_an_apply_that_loses_a_new_key_goes_no_further(cli, server, file, receiver, monkeypatch):
    monkeypatch.setattr("duebell.client.batches.MAX_CHANGES", 1)
    cli("apply", file({"key": "old", **DAILY}), "--yes")
    path = file({"key": "b", **DAILY}, {"key": "a", **DAILY})

    apply_during(
        cli, server, path, "/v1/batch", lambda: server.put("a", **DAILY, url=receiver.url()), "--prune"
    )

    assert keys(server) == ["a", "old"]


def test_a_pause_moves_with_its_schedule_to_another_file(cli, server, file):
    paused = {"key": "a", **DAILY, "paused": True}
    cli("apply", file(paused, name="first"), "--yes")
    cli("apply", file(paused, name="second"), "--yes", "--take-over")

    cli("apply", file({"key": "a", **DAILY}, name="second"), "--yes")

    assert server.schedule("a")["status"] == "active"


def test_a_cronjob_that_is_no_longer_suspended_runs_again(cli, server, receiver):
    container = {"name": "call", "image": "curlimages/curl", "args": [receiver.url()]}
    template = {"spec": {"template": {"spec": {"containers": [container]}}}}
    for suspend, status in ((True, "paused"), (False, "active")):
        spec = {"schedule": "0 * * * *", "suspend": suspend, "jobTemplate": template}
        cronjob = {
            "apiVersion": "batch/v1",
            "kind": "CronJob",
            "metadata": {"name": "invoices"},
            "spec": spec,
        }
        flags = ("--time-zone", "UTC", "--name", "shop")
        imported = cli("import", "kubernetes", "-", *flags, stdin=json.dumps(cronjob)).out

        cli("diff", "-", "--exit-code", stdin=imported, code=6)
        cli("apply", "-", "--yes", stdin=imported)

        assert [each["status"] for each in server.items("/v1/schedules")] == [status]


def test_removing_paused_undoes_the_files_own_pause_and_no_other(cli, server, file):
    names = ["born", "later", "edited", "again", "twice", "earlier"]

    def apply(paused, **extra):
        schedules = [{"key": key, **DAILY} | ({"paused": True} if key in paused else {}) for key in names]
        schedules[2] |= extra
        return cli("apply", file(*schedules), "--yes")

    apply(["born"])
    server.control("earlier", "pause")
    apply(names)
    server.control("again", "resume")
    server.control("again", "pause")
    server.control("twice", "pause")
    apply(names, data=1)

    ran = apply([], data=2)

    assert [server.schedule(key)["status"] for key in names] == ["active"] * 3 + ["paused"] * 3
    assert ran.rows.count('status: "paused" -> "active"') == 3
    assert "3 schedules paused by someone else" in ran.err


@pytest.mark.parametrize("edit", [{}, {"data": 1}])
def test_a_pause_made_during_an_apply_stays(cli, server, file, edit):
    cli("apply", file({"key": "a", **DAILY, "paused": True}), "--yes")

    path = file({"key": "a", **DAILY, **edit})
    apply_during(cli, server, path, "/v1/batch", lambda: server.control("a", "pause"))

    assert server.schedule("a")["status"] == "paused"


def test_a_renamed_or_edited_crontab_is_not_applied_beside_itself(cli, server, receiver, tmp_path):
    def imported(name, hour=8):
        crontab = tmp_path / f"{name}.cron"
        crontab.write_text(f"0 {hour} * * * curl -fsS {receiver.url('/digest')}\n")
        return cli("import", "crontab", crontab, "--time-zone", "UTC").out

    cli("apply", "-", "--yes", stdin=imported("web"))

    assert "set name to web" in cli.refusal("apply", "-", "--yes", "--prune", stdin=imported("web-old"))
    assert "--prune" in cli.refusal("apply", "-", "--yes", stdin=imported("web", hour=9))
    assert len(keys(server)) == 1
    cli("apply", "-", "--yes", stdin=imported("other", hour=9))
    cli("apply", "-", "--yes", "--keep", stdin=imported("second-host"))
    cli("diff", "-", "--exit-code", stdin=imported("second-host"))
    assert len(keys(server)) == 3
