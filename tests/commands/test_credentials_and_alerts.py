"""An endpoint's OAuth client and certificate, and alerts by name: from flags and from a schedules file."""

import pytest
import trustme

from tests.support.oauth_server import CLIENT_ID, CLIENT_SECRET, OAuthServer
from tests.support.slack import HOOK_PATH, Slack


@pytest.fixture
def oauth(receiver):
    with OAuthServer() as oauth:
        receiver.answer = oauth.protect
        yield oauth


@pytest.fixture
def slack():
    with Slack() as slack:
        yield slack


def pem_pair():
    issued = trustme.CA().issue_cert("jobs.example.com")
    return issued.cert_chain_pems[0].bytes().decode(), issued.private_key_pem.bytes().decode()


def test_secrets_come_from_a_file_or_a_variable_and_a_change_keeps_the_rest(
    cli, server, receiver, oauth, tmp_path
):
    (both := tmp_path / "client.pem").write_text("".join(pem_pair()), encoding="utf-8-sig", newline="\r\n")
    login = ("--token-url", oauth.url("/token"), "--client-id", CLIENT_ID, "--client-secret", "env:SECRET")
    create = ("endpoints", "create", receiver.url(), "--name", "api", *login)

    assert "--client-secret" in cli.refusal(*create, code=2)
    cli(*create, "--client-certificate", f"@{both}", env={"SECRET": f"{CLIENT_SECRET}\n"})
    cli("endpoints", "update", "api", "--scope", "jobs")
    server.put("job", delaySeconds=1, endpoint="api")
    server.advance("2027-01-01T00:00:02Z")

    assert server.states("job") == ["succeeded"]
    shown = cli("endpoints", "show", "api").out
    assert f"{CLIENT_ID} at {oauth.url('/token')}, scope jobs" in shown and "Certificate" in shown
    assert "--client-secret" in cli.refusal(
        "endpoints", "update", "api", "--token-url", oauth.url("/b"), code=2
    )
    left = cli(
        "endpoints", "update", "api", "--reset", "auth", "--reset", "client-certificate", "--json"
    ).json
    assert left["auth"] is left["clientCertificate"] is None


def test_alerts_by_name_are_tested_and_outlast_off(cli, server, receiver, slack):
    endpoint = server.add_endpoint(receiver.url(), name="hook")
    cli("alerts", "set", "hook")
    said = cli(
        "alerts", "put", "chat", "--slack", "env:HOOK", "--label", "team=a", env={"HOOK": slack.hook_url}
    )

    assert cli("alerts", "test", "chat").out.startswith("The test reached") and len(slack.messages) == 1
    assert HOOK_PATH not in said.out + cli("alerts", "list").out + cli("alerts", "show", "chat").out
    assert cli("alerts", "show", "--json").json == {"endpoint": endpoint}
    assert cli("alerts", "off").out == said.out
    cli("alerts", "put", "chat", "--slack", slack.url("/gone"))
    assert "404" in cli.refusal("alerts", "test", "chat")
    assert "--email" in cli.refusal("alerts", "put", "mail", "--email", "nobody", code=2)
    cli("alerts", "delete", "chat", "--yes")
    assert cli("alerts", "show").rows == ["Alerts are off."]


def test_a_file_sets_them_shows_no_secret_and_comes_back_from_an_export(
    cli, server, file, receiver, oauth, slack
):
    certificate, key = pem_pair()
    env = {"SECRET": CLIENT_SECRET, "CERT": certificate, "KEY": key, "HOOK": slack.hook_url}
    pair = {"certificate": "${CERT}", "privateKey": "${KEY}"}
    api = {"url": receiver.url(), "auth": oauth.auth(clientSecret="${SECRET}"), "clientCertificate": pair}
    alerts = {
        "default": {"endpoint": "api"},
        "chat": {"format": "Slack", "url": "${HOOK}", "labels": {"team": "a"}},
        "mail": {"format": "email", "to": "Ops <ops@Example.com>, b@example.com"},
    }
    job = {"key": "job", "cron": "@daily", "endpoint": "api"}
    path = file(job, endpoints={"api": api}, alerts=alerts)

    assert len(cli("apply", path, "--yes", code=1).err.splitlines()) == len(env)
    assert "not this certificate's" in cli.refusal("apply", path, "--yes", env=env | {"KEY": pem_pair()[1]})
    assert server.items("/v1/endpoints") == []
    applied = cli("apply", path, "--yes", env=env | {"HOOK": slack.url("/old")})
    again = cli("apply", path, "--yes", env=env)
    server.advance("2027-01-02T00:00:01Z")
    exported = cli("export").out

    assert "Nothing to change" in again.out and "1 endpoint and 1 alert cannot be compared" in again.err
    assert server.states("job")[0] == "succeeded"
    cli("alerts", "test", "chat")  # which has the second apply's webhook
    for secret in (CLIENT_SECRET, HOOK_PATH, "/old", "PRIVATE KEY-"):
        assert secret not in applied.out + applied.err + again.out + exported
    path.write_text(exported)
    cli("diff", path, "--exit-code")
    assert all(name in exported for name in ("API_CLIENT_SECRET", "API_PRIVATE_KEY", "CHAT_WEBHOOK"))

    path = file(job, endpoints={"api": {"url": receiver.url()}}, alerts={"chat": alerts["mail"]})
    rows = cli("apply", path, "--yes").rows
    assert {"clientCertificate: true -> false", 'format: "slack" -> "email"'} <= set(rows)
    assert server.get("/v1/endpoints/api")["endpoint"]["auth"] is None
    cli("diff", path, "--exit-code")
