"""Receivers behind OAuth, a proxy and client certificates, and the trace of a run, all through the API."""

import os
import ssl
from collections import Counter

from tests.support.marks import only_sqlite
from tests.support.oauth_server import OAuthServer
from tests.support.otlp import Collector
from tests.support.receiver import Receiver
from tests.support.servers import START
from tests.support.smtp_server import PASSWORD as MAIL_PASSWORD
from tests.support.tinyproxy import PASSWORD, tinyproxy
from tests.support.waiting import eventually

pytestmark = only_sqlite

CALLS = int(os.environ.get("OAUTH_CALLS", 200))
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
ONCE = {"delaySeconds": 0, "retry": {"maxAttempts": 1}}


class TlsReceiver(Receiver):
    def __init__(self, tls: ssl.SSLContext) -> None:
        self._tls = tls
        super().__init__()

    def get_request(self):
        connection, address = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True), address


def errors(api, key: str) -> list:
    return [each["error"] for each in api.attempts(api.history(key)[0]["id"])]


def test_a_rush_fetches_one_token_and_its_revocation_costs_no_run(server, receiver):
    with OAuthServer() as oauth:

        def revoke_midway(call):
            if len(receiver.calls) >= CALLS // 2 and len(oauth.issued) == 1:
                oauth.revoke_all()
            return oauth.protect(call)

        receiver.answer = revoke_midway
        endpoint = server.add_endpoint(receiver.url(), auth=oauth.auth(), maxConcurrency=20)
        server.put_many({f"r{n}": ONCE | {"endpoint": endpoint} for n in range(CALLS)})
        server.advance(START)

    assert Counter(each["state"] for each in server.items("/v1/occurrences")) == {"succeeded": CALLS}
    assert len(oauth.issued) == 2


def test_the_client_secret_stays_with_its_token_url_which_is_under_the_guard(server, receiver):
    api = server.new_project("shop")
    with OAuthServer() as oauth:
        receiver.answer = oauth.protect
        path = f"/v1/endpoints/{api.add_endpoint(receiver.url(), name='hook', auth=oauth.auth())}"
        kept = {"tokenUrl": oauth.url("/token"), "clientId": oauth.auth()["clientId"], "scope": "jobs"}
        moved = api.refusal("PATCH", path, {"auth": kept | {"tokenUrl": receiver.url()}})
        assert moved["errors"][0]["pointer"] == "/auth/clientSecret"
        assert api.call("PATCH", path, {"auth": kept})["endpoint"]["auth"] == kept | {"audience": None}
        api.put("allowed", **ONCE, endpoint="hook")
        server.advance(START)

        server.set_project("shop", allowedDestinations=[])
        api.put("refused", **ONCE, endpoint="hook")
        server.advance(START)

    assert (errors(api, "allowed"), errors(api, "refused")) == ([None], ["token_failed"])
    assert (len(oauth.issued), len(receiver.calls)) == (1, 1)


def test_a_served_node_uses_its_proxy_certificates_and_mail_server_and_traces_a_run(
    spawn_server, receiver, smtp, authority, ca_file, tmp_path
):
    demanding = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(demanding)
    authority.configure_trust(demanding)
    demanding.verify_mode = ssl.CERT_REQUIRED
    leaf = authority.issue_cert("client.test")
    pair = {"certificate": leaf.cert_chain_pems[0].bytes(), "privateKey": leaf.private_key_pem.bytes()}

    with tinyproxy(tmp_path) as proxy, Collector() as collector, TlsReceiver(demanding) as secure:
        variables = {"DUEBELL_PROXY": proxy.url, "DUEBELL_SMTP_URL": smtp.url}
        variables |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url(""), "DUEBELL_ENCRYPTION_KEY": "k" * 32}
        server = spawn_server("--ca-file", ca_file, "--mail-from", "duebell@example.com", env=variables)
        certificate = {name: text.decode() for name, text in pair.items()}
        https = server.add_endpoint(secure.url().replace("http", "https"), clientCertificate=certificate)
        traced = {"traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"}
        server.call("PUT", "/v1/schedules/plain", ONCE | {"url": receiver.url()}, headers=traced)
        server.put("secure", **ONCE, endpoint=https)
        shut = server.new_project("shut", allowedDestinations=[])
        shut.put("refused", **ONCE, url=receiver.url())
        server.advance(START)
        server.call("PUT", "/v1/alerts/mail", {"format": "email", "to": "ops@example.com"})
        server.post("/v1/alerts/mail/test")

        assert errors(server, "plain") == errors(server, "secure") == [None]
        assert errors(shut, "refused") == ["destination_refused"]
        tunnels = sorted(f"CONNECT 127.0.0.1:{each.server_port}" for each in (receiver, secure))
        eventually(lambda: sorted(proxy.requests()) == tunnels)
        assert (len(smtp.wait_for(1)), server.stop()) == (1, 0)

    [call], spans = receiver.calls, collector.spans()
    [request] = [each for each in spans if each.trace_id == TRACE]
    [attempt] = [each for each in spans if each.attributes.get("duebell.occurrence.id") == call.webhook_id]
    assert (request.name, attempt.links) == ("PUT /v1/schedules/{ref}", [(TRACE, request.id)])
    assert call.headers["traceparent"].split("-")[1:3] == [attempt.trace_id, attempt.id]
    assert not any(secret in server.log() for secret in (PASSWORD, MAIL_PASSWORD, "k" * 32))
