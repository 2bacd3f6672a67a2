from decimal import Decimal

import pytest

from duebell.client import Client
from tests.support.terminal import Terminal

TRICKY = [
    "no",
    "007",
    {"${A}": "$${B} ${c:-d}"},
    "1e3",
    "",
    " x\n",
    "é🔔\x1b",
    None,
    True,
    2**70,
    1e-7,
    Decimal("1.00000000000000000001"),
]


@pytest.mark.parametrize("format", [(), ("--json",)], ids=["yaml", "json"])
def test_an_export_applies_back_unchanged_here_and_alike_elsewhere(cli, server, receiver, format):
    with Client(server.url, server.key) as client:
        settings = {
            "headers": {"X-On": "yes", "X-Text": "${A}"},
            "secret_headers": {"X-Key": "hush"},
            "max_per_second": 5,
        }
        unnamed = client.endpoints.create(
            receiver.url("/in?a=b|c"), circuit_breaker=False, **settings
        ).endpoint
        named = client.endpoints.create(receiver.url("/named"), name="named").endpoint
        put = client.schedules.replace
        put(
            "a",
            cron="@daily",
            time_zone="Europe/Paris",
            url=receiver.url(),
            data=TRICKY,
            labels={"1": "null", "of": "${TEAM}"},
            description="Costs $${PRICE}",
        )
        put("b", every=5400, endpoint=unnamed.id, ends_at="2028-01-01T00:00:00.5Z", spread=60, paused=True)
        put("c", at="2027-03-28T01:30", time_zone="Europe/London", endpoint=named.id, data=False)
        put("d", delay=60, endpoint=named.id, lateness={"policy": "skipAhead"}, retry={"max_attempts": 7})
        put("gone", cron="@daily", endpoint=named.id)
        client.schedules.cancel("gone")
        client.schedules.create(cron="@daily", endpoint=named.id)
    server.post("/v1/projects", {"name": "elsewhere"})
    elsewhere, secrets = Terminal(server.with_key(project="elsewhere")), {"IN_X_KEY": "hush"}

    exported = cli("export", *format)

    assert exported.err.splitlines() == [
        "Applying this makes the file named schedules the owner of 4 schedules that no file owns yet.",
        "Left out: 1 without a key.",
        "Secrets cannot be read back. Before you apply this, set IN_X_KEY.",
    ]
    assert "1.00000000000000000001" in exported.out
    adoption = cli("apply", "-", "--yes", "--json", stdin=exported.out, env=secrets).json["changes"]
    assert [(each["name"], field["field"]) for each in adoption for field in each["fields"]] == [
        ("in", "name"),
        *((key, "labels.duebell-file") for key in "abcd"),
    ]
    cli("diff", "-", "--exit-code", "--prune", stdin=exported.out)
    elsewhere("apply", "-", "--yes", stdin=exported.out, env=secrets)
    assert elsewhere("export", *format).out == cli("export", *format).out == exported.out


def test_an_export_that_could_not_be_read_back_is_refused(cli, server, receiver, monkeypatch):
    for key in ("a:1", "b:1"):
        server.put(key, cron="@daily", url=receiver.url(), data="é" * 300)
    monkeypatch.setattr("duebell.files.format.source.MAX_BYTES", 1000)

    assert "--key-prefix" in cli.refusal("export")
    cli("diff", "-", stdin=cli("export", "--key-prefix", "a:").out)


@pytest.mark.parametrize("format", [(), ("--json",)], ids=["yaml", "json"])
def test_a_schedule_that_no_file_can_hold_is_left_out(cli, server, receiver, format):
    with Client(server.url, server.key) as client:
        for key, number in (("huge", "1e999"), ("plain", "1")):
            client.schedules.replace(key, cron="@daily", url=receiver.url(), data=Decimal(number))

    exported = cli("export", *format)

    assert "Left out: huge: data:" in exported.err
    assert [each["name"] for each in cli("diff", "-", "--json", stdin=exported.out).json["changes"]] == [
        "plain"
    ]


def test_an_export_shares_the_secret_endpoint_of_another_file(cli, server, file, receiver):
    endpoints = {"api": {"url": receiver.url(), "secretHeaders": {"X-Token": "${TOKEN}"}}}
    cli("apply", file(name="shared", endpoints=endpoints), "--yes", env={"TOKEN": "t"})
    [endpoint] = server.items("/v1/endpoints")
    cli("apply", file({"key": "a", "cron": "@daily", "endpoint": endpoint["id"]}), "--yes")

    cli("diff", "-", "--exit-code", stdin=cli("export", "--owner", "ops").out)


def test_a_secret_in_a_stored_url_is_neither_exported_nor_shown(cli, server, receiver):
    secret = "xK3p9QzL7mWv2Rt8YbN4cJ6d"
    server.put("a", cron="@daily", url=receiver.url(f"/services/{secret}?token=hunter2&page=1"))
    endpoint = server.schedule("a")["endpoint"]

    exported = cli("export")
    values = {"SERVICES_SECRET": secret, "SERVICES_SECRET_2": "hunter2"}
    runs = [
        exported,
        cli("diff", "-", stdin=exported.out),
        cli("apply", "-", "--yes", "--json", stdin=exported.out, env=values),
    ]
    server.advance("2027-01-02T00:00:00Z")

    assert [each for each in values.values() if each in repr(runs)] == []
    assert [call.path for call in receiver.calls] == [f"/services/{secret}?token=hunter2&page=1"]
    assert server.schedule("a")["endpoint"] == endpoint
