"""Projects' limits, their usage, narrow keys, and the encryption keys."""

from base64 import b64encode

from tests.support.terminal import Terminal


def test_the_admin_limits_a_project_and_acts_in_it(cli, server, receiver):
    cli("projects", "create", "acme")
    cli("projects", "update", "acme", "--max-schedules", 1, "--max-endpoints", 5)
    create = ("schedules", "create", "--every", "1h", "--to", receiver.url())

    cli(*create, "--project", "acme")
    cli.refusal(*create, env={"DUEBELL_PROJECT": "acme"}, code=7)
    cli.refusal(*create, "--project", " ", code=2)

    assert server.items("/v1/schedules") == []
    assert "Schedules 1 of 1" in cli("usage", "--project", "acme").rows
    assert "acme 1 of 1 1 of 5 0 0 0 0" in cli("usage", "--all").rows
    said = cli("projects", "update", "acme", "--reset", "max-schedules", "--suspend", "--allow", "10.0.0.0/8")
    assert said.rows == ["Updated acme: suspended, max-endpoints 5, allow 10.0.0.0/8."]
    assert "--allow" in cli.refusal("projects", "update", "acme", "--allow", "10.0.0.1/8", code=2)


def test_a_key_has_a_prefix_and_an_end(cli, server, receiver):
    for key in ("acme:1", "other:1"):
        server.put(key, cron="@daily", url=receiver.url())
    create = ("keys", "create", "--scope", "schedules:read", "--json")

    made = cli(*create, "--key-prefix", "acme:", "--expires", "2099-01-01").json

    assert made["key"]["expiresAt"] == "2099-01-01T00:00:00.000Z"
    listed = cli("schedules", "list", "--json", env={"DUEBELL_API_KEY": made["secret"]}).json
    assert [each["key"] for each in listed] == ["acme:1"]
    cli.refusal(*create, "--key-prefix", "", code=2)


def test_a_rotation_says_when_the_old_key_can_go(start_server, receiver):
    old, new = (b64encode(bytes(range(first, first + 32))).decode() for first in (0, 32))
    first = start_server(encryption_keys=(old,))
    first.add_endpoint(receiver.url())
    fingerprint = Terminal(first)("encryption", "status", "--json").json["writesWith"]
    first.stop()
    cli = Terminal(start_server(encryption_keys=(new, old)))

    before = cli("encryption", "status").out
    after = cli("encryption", "rotate", "--yes").out

    assert f"Keep {fingerprint} until" in before and "can now go" not in before
    assert f"under {fingerprint}, which can now go" in after
