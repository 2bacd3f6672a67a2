import pytest

from duebell.client import verify
from tests.commands.snapshots import everything
from tests.support.relay import Relay
from tests.support.terminal import Terminal

DAILY = {"cron": "0 9 * * *"}


def statuses(server):
    return {each["key"]: each["status"] for each in server.items("/v1/schedules")}


def test_diff_shows_fields_and_runs_and_changes_nothing(cli, server, file):
    cli("apply", file({"key": "a", **DAILY, "data": {"n": 1}}, {"key": "b", "everySeconds": "2h"}), "--yes")
    server.advance("2027-01-01T00:30:00Z")
    before = everything(server)
    edited = file(
        {"key": "a", **DAILY, "timeZone": "asia/calcutta", "data": {"n": True}},
        {"key": "b", "everySeconds": 7200, "endsAt": "2027-01-01T05:00:00+01:00"},
    )

    assert cli("diff", edited, "--exit-code", code=6).rows == [
        "~ schedule a",
        'timeZone: "UTC" -> "Asia/Kolkata"',
        "data.n: 1 -> true",
        "next runs were: Fri 2027-01-01 14:30 +05:30, Sat 2027-01-02 14:30 +05:30, "
        "Sun 2027-01-03 14:30 +05:30",
        "next runs will be: Fri 2027-01-01 09:00 +05:30, Sat 2027-01-02 09:00 +05:30, "
        "Sun 2027-01-03 09:00 +05:30",
        "~ schedule b",
        'endsAt: (none) -> "2027-01-01T04:00:00.000Z"',
        "next runs were: Fri 2027-01-01 02:00 UTC, Fri 2027-01-01 04:00 UTC, Fri 2027-01-01 06:00 UTC",
        "next runs will be: Fri 2027-01-01 02:00 UTC, Fri 2027-01-01 04:00 UTC",
        "2 to change; 0 schedules unchanged.",
    ]
    assert "add --yes" in cli("apply", edited, code=2).err
    assert "Nothing was changed" in cli("apply", edited, typed="n\n", code=1).err
    assert everything(server) == before
    promised = [
        each["nextRuns"]["new"][0] for each in cli("apply", edited, "--json", typed="y\n").json["changes"]
    ]
    assert [server.schedule(key)["nextRunAt"] for key in "ab"] == promised


def test_another_spelling_of_the_same_definition_is_no_change(cli, file):
    plain = (
        {"key": "a", "cron": "0 0 * * *", "data": {"x": 1, "y": 2}},
        {"key": "b", "at": "2027-06-01T12:00:00Z"},
        {"key": "c", "at": "2027-06-01T12:00:00", "timeZone": "Europe/Kyiv"},
    )
    respelt = (
        {"key": "a", "cron": " @DAILY", "timeZone": "UTC", "data": {"y": 2, "x": 1}, "paused": False},
        {"key": "b", "at": "2027-06-01 14:00+02:00", "retry": {"maxAttempts": 10, "maxDelaySeconds": "6h"}},
        {"key": "c", "at": "2027-06-01 12:00", "timeZone": "europe/kiev", "lateness": {"policy": "CATCHUP"}},
    )
    cli("apply", file(*plain), "--yes")

    assert cli("apply", file(*respelt)).out == "Nothing to change; 3 schedules unchanged.\n"


def test_every_fault_is_found_before_anything_changes(cli, server, file, receiver):
    cli("apply", file({"key": "theirs", **DAILY}, name="other"), "--yes")
    limited = Terminal(server.with_key("schedules:read", "endpoints:read", "endpoints:write"))
    before = everything(server)
    good = {"key": "good", **DAILY, "endpoint": "new"}
    endpoints = {"new": {"url": receiver.url("/new"), "secretHeaders": {"X-Token": "${TOKEN}"}}}
    faulty = [{"key": "theirs"}, {"key": "lost", "endpoint": "ep_gone"}]
    path = file(good, *(each | DAILY for each in faulty), endpoints=endpoints)

    lines = cli("apply", path, "--yes", code=1).err.splitlines()

    places = [path.read_text().splitlines()[int(line.split(":")[1]) - 1].strip(" ,") for line in lines]
    assert places == ['"key": "theirs"', '"endpoint": "ep_gone"']
    path = file(good, endpoints=endpoints)
    assert "TOKEN is not set" in cli("apply", path, "--yes", code=1).err
    assert "schedules:write" in limited("apply", path, "--yes", env={"TOKEN": "t"}, code=4).err
    assert everything(server) == before


def test_a_url_that_several_endpoints_have_takes_the_oldest(cli, server, file, receiver):
    oldest, _ = (server.add_endpoint(receiver.url()) for _ in range(2))

    cli("apply", file({"key": "a", **DAILY}), "--yes")

    assert server.schedule("a")["endpoint"] == oldest


def test_prune_deletes_only_what_the_file_owns(cli, server, file, receiver):
    for number in range(12):  # more neighbours than one search for the file's keys takes
        server.put(f"job:{number}", **DAILY, url=receiver.url())
    cli("apply", file({"key": "job:other", **DAILY}, name="other"), "--yes")
    own = [{"key": key, **DAILY} for key in ("job:1", "job:kept", "job:old")]
    changes = cli("apply", file(*own), "--yes", "--json").json["changes"]
    assert [each["action"] for each in changes] == ["change", "create", "create"]
    before = statuses(server).keys()

    assert "--prune would delete 2 schedules" in cli("apply", file(own[1]), "--yes", "--keep").out
    assert statuses(server).keys() == before
    cli("apply", file(own[1], {"key": "job:other", **DAILY}), "--prune", "--take-over", "--yes")
    cli("apply", file(name="other"), "--prune", "--yes")

    assert statuses(server).keys() == before - {"job:1", "job:old"}


def test_no_apply_causes_a_run(cli, server, file, receiver):
    ran, held, dropped = ({"key": key, "at": "2027-01-01T01:00:00Z"} for key in ("ran", "held", "dropped"))
    coming, hourly = {"key": "coming", "at": "2027-06-01T00:00:00Z"}, {"key": "hourly", "cron": "@hourly"}
    cli("apply", file(ran, held | {"paused": True}, dropped, coming, hourly | {"paused": True}), "--yes")
    server.control("dropped", "cancel")
    server.advance("2027-01-01T03:00:00Z")
    past = {"at": "2027-01-01T02:00:00Z"}
    edited = file(
        ran | past,
        held | {"paused": False},
        dropped | {"description": "edited"},
        hourly | {"paused": False, "lateness": {"policy": "catchUp"}},
        {"key": "new", **past},
        {"key": "now", "at": "2027-01-01T03:00:00Z"},
        {"key": "local", "at": "2027-01-01T11:00", "timeZone": "Asia/Tokyo"},
        {"key": "anchored", "everySeconds": 3600, "startsAt": "2027-01-01T03:00:00Z"},
    )

    warnings = cli("apply", edited, "--yes", "--keep").err
    assert "would run at once" in cli.refusal("apply", file(coming | past), "--yes")
    server.advance("2027-01-01T03:59:00Z")

    assert [call.json["schedule"]["key"] for call in receiver.calls] == ["ran"]
    assert (warnings.count("left as it is"), warnings.count("not created")) == (3, 3)
    assert statuses(server)["hourly"] == statuses(server)["anchored"] == "active"


def test_an_operators_pause_or_cancel_stands_unless_the_file_says_otherwise(cli, server, file):
    def apply(*extras):
        schedules = ({"key": key, **DAILY, **extra} for key, extra in zip("abc", extras, strict=True))
        return cli("apply", file(*schedules), "--yes").err, [statuses(server)[key] for key in "abc"]

    apply({}, {}, {})
    server.control("a", "pause")
    server.control("b", "cancel")

    warning, after = apply({"data": 1}, {}, {"paused": True})
    assert (after, "b: it is cancelled" in warning) == (["paused", "cancelled", "paused"], True)
    after = apply({"paused": False}, {"data": 1, "paused": True}, {"paused": False})[1]
    assert after == ["active", "paused", "active"]


def test_endpoints_keep_their_signing_secret_and_get_new_secret_headers(cli, server, file, receiver):
    first = cli("apply", file({"key": "a", **DAILY}), "--yes", "--show-secrets", "--json").json
    server.put("outsider", cron="@yearly", url=receiver.url())
    endpoints = {"api": {"url": receiver.url(), "secretHeaders": {"Authorization": "Bearer ${TOKEN}"}}}
    named = file({"key": "a", **DAILY, "endpoint": "api"}, endpoints=endpoints)

    naming = cli("apply", named, "--yes", env={"TOKEN": "first-token"})
    cli("apply", named, "--yes", env={"TOKEN": "second-token"})
    cli("apply", named, env={"TOKEN": "unconfirmed"})
    server.advance("2027-01-01T09:00:00Z")

    assert "such as outsider" in naming.err
    assert "first-token" not in naming.out + naming.err
    [call] = receiver.calls
    assert call.headers["authorization"] == "Bearer second-token"
    assert verify(call.body, call.headers, first["signingSecrets"][receiver.url()]).revision == 1


def test_a_schedule_changed_during_an_apply_is_left_alone(cli, server, file, receiver):
    def interfere(call):
        if call.path == "/v1/batch":
            server.put("a", cron="@weekly", url=receiver.url())
        return relay.forward(call)

    cli("apply", file({"key": "a", **DAILY, "paused": True}), "--yes")
    with Relay(server) as relay:
        relay.answer = interfere
        edited = file({"key": "a", "cron": "@hourly", "paused": False}, {"key": "b", **DAILY})
        ran = cli("apply", edited, "--yes", "--url", relay.url(""), code=1)

    assert "a: It changed on the server" in ran.err
    assert statuses(server) == {"a": "paused", "b": "active"}


@pytest.mark.parametrize("cut_after", ["POST /v1/batch/endpoints", "POST /v1/batch"])
def test_an_interrupted_apply_finishes_when_run_again(cli, server, file, receiver, cut_after, monkeypatch):
    def cut(call):
        """The server does the first such request, but from then on no answer gets back."""
        if cut_after not in [f"{each.method} {each.path}" for each in relay.calls[:-1]]:
            answer = relay.forward(call)
            if f"{call.method} {call.path}" != cut_after:
                return answer
        raise ConnectionResetError

    monkeypatch.setattr("duebell.client.batches.MAX_CHANGES", 10)
    monkeypatch.setattr("duebell.cli.connection._RETRIES", 0)
    cli("apply", file({"key": "old", **DAILY, "endpoint": server.add_endpoint(receiver.url())}), "--yes")
    targets = [{"url": receiver.url("/bare")}, {"endpoint": "named"}]
    schedules = [{"key": f"k{number}", **DAILY, **targets[number % 2]} for number in range(20)]
    path = file(*schedules, endpoints={"named": {"url": receiver.url("/named")}})
    with Relay(server) as relay:
        relay.answer = cut
        assert "Run it again" in cli("apply", path, "--prune", "--yes", "--url", relay.url(""), code=5).err
    assert len(statuses(server)) == (11 if cut_after == "POST /v1/batch" else 1)

    cli("apply", path, "--prune", "--yes")

    cli("diff", path, "--prune", "--exit-code")
    assert {each["revision"] for each in server.items("/v1/schedules")} == {1}
    assert len(server.items("/v1/endpoints")) == 3
    server.advance("2027-01-01T09:00:00Z")
    assert sorted(call.json["schedule"]["key"] for call in receiver.calls) == sorted(
        each["key"] for each in schedules
    )


def test_secret_values_reach_the_url_and_no_output(cli, server, file, receiver):
    values = {"HOOK": "${HOOK}", "TOKEN": "t-${TOKEN}"}
    endpoints = {"chat": {"url": receiver.url("/in/${HOOK}?token=${TOKEN}"), "secretValues": values}}
    path = file({"key": "a", **DAILY, "endpoint": "chat"}, endpoints=endpoints)
    secrets = {"HOOK": "T1/s3cr3t\n", "TOKEN": "s3cr3t?"}

    runs = [
        cli("apply", path, "--yes", code=1, env=secrets | {"HOOK": bad}) for bad in ("s3cr3t?", "s3cr3t#")
    ]
    assert ["variable HOOK" in ran.err for ran in runs] == [True, True]
    runs += [
        cli("apply", path, "--yes", "--json", env=secrets | {"TOKEN": "old-s3cr3t"}),
        cli("apply", path, "--yes", env=secrets),
        cli("diff", path, "--exit-code"),
        exported := cli("export"),
        cli("diff", "-", "--exit-code", stdin=exported.out),
    ]
    server.advance("2027-01-01T09:00:00Z")

    assert [call.path for call in receiver.calls] == ["/in/T1/s3cr3t?token=t-s3cr3t?"]
    assert "set CHAT_HOOK, CHAT_TOKEN" in exported.err
    assert "s3cr3t" not in repr(runs)


def test_numbers_in_data_are_sent_as_written(cli, server, receiver):
    def text(data):
        schedule = f"key: a, cron: 0 9 * * *, url: '{receiver.url()}', delivery: {{body: data}}, data: {data}"
        return f"name: ops\nschedules: [{{{schedule}}}]"

    written = "{version: 1.10, price: 19.90, others: [1e3, 5e0, 0.5, 1e-7]}"
    cli("apply", "-", "--yes", stdin=text(written))
    server.advance("2027-01-01T09:00:00Z")

    assert receiver.calls[0].body == b'{"version":1.10,"price":19.90,"others":[1E+3,5,0.5,1E-7]}'
    for same in (text(written), cli("export").out, cli("export", "--json").out):
        cli("diff", "-", "--exit-code", stdin=same)
    assert "data.version: 1.10 -> 1.1" in cli("diff", "-", stdin=text(written.replace("1.10", "1.1"))).rows


def test_a_key_that_sees_only_origins_can_diff_but_not_apply_or_export(cli, server, file, receiver):
    def hooks(token="hunter2", path="/in?token="):
        url = receiver.url(path + token)
        named = {"key": "b", **DAILY, "endpoint": "api"}
        return file({"key": "a", **DAILY, "url": f"{url}a"}, named, endpoints={"api": {"url": url}})

    cli("apply", hooks(), "--yes")
    limited = Terminal(server.with_key("schedules:read", "schedules:write", "endpoints:read"))

    assert "2 URLs may hold a secret" in limited("diff", hooks(), "--exit-code").err
    limited("diff", hooks("", "/plain"), "--exit-code", code=6)
    assert "endpoints:write" in limited.refusal("apply", hooks("changed"), "--yes", code=4)
    assert "endpoints:write" in limited.refusal("export", code=4)


def test_a_diff_does_not_show_what_it_moves_into_secrets(cli, file, receiver):
    clear = {"url": receiver.url("/plain-word"), "headers": {"X-Team": "tigers", "Authorization": "hunter2"}}
    moved = {
        "url": receiver.url("/${HOOK}"),
        "secretValues": {"HOOK": "${A}"},
        "secretHeaders": {"x-team": "${B}"},
    }
    assert "hunter2" not in cli("apply", file(endpoints={"api": clear}), "--yes").out

    shown = cli("diff", file(endpoints={"api": moved}), "--json").out

    assert "headers.X-Team" in shown
    assert [each for each in ("plain-word", "tigers", "hunter2") if each in shown] == []
