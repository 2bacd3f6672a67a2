from base64 import b64encode
from contextlib import suppress

from standardwebhooks import Webhook, WebhookVerificationError

from tests.dashboard.visitor import Visitor
from tests.support.marks import only_sqlite


def signers(server, receiver, secrets, instant) -> list[int]:
    """The places, in `secrets`, of those that sign a call made at this instant."""
    server.put("job", at=instant, endpoint="api")
    server.advance(instant)
    call, found = receiver.calls[-1], []
    for place, secret in enumerate(secrets):
        with suppress(WebhookVerificationError):
            Webhook(secret).verify(call.body, call.headers)
            found.append(place)
    return found


def test_every_rotated_secret_signs_for_its_own_day(server, receiver):
    made = server.post("/v1/endpoints", {"url": receiver.url(), "name": "api"})
    path, secrets = f"/v1/endpoints/{made['endpoint']['id']}", [made["secret"]]
    for hour in range(1, 6):
        server.advance(f"2027-01-01T0{hour}:00:00Z")
        secrets.append(server.post(f"{path}/rotate-secret")["secret"])

    sixth = server.refusal("POST", f"{path}/rotate-secret")

    assert (sixth["code"], "2027-01-02T01:00:00" in sixth["detail"]) == ("state_conflict", True)
    assert signers(server, receiver, secrets, "2027-01-02T00:59:59Z") == [0, 1, 2, 3, 4, 5]
    assert signers(server, receiver, secrets, "2027-01-02T03:00:00Z") == [3, 4, 5]
    ends = server.get(path)["endpoint"]["oldSecretsEndAt"]
    assert ends == ["2027-01-02T04:00:00.000Z", "2027-01-02T05:00:00.000Z"]

    revoked = server.post(f"{path}/rotate-secret", {"revokeOld": True})
    assert revoked["endpoint"]["oldSecretsEndAt"] == []
    assert signers(server, receiver, [*secrets, revoked["secret"]], "2027-01-02T03:00:01Z") == [6]


@only_sqlite
def test_the_dashboard_shows_when_old_secrets_end_and_revokes_them(server):
    visitor = Visitor.signed_in(server)
    path = f"/endpoints/{server.add_endpoint('https://example.com/')}"
    for _ in range(5):
        visitor.open(f"{path}/secret").press("Rotate secret")

    assert visitor.open(path).text.count("An old secret signs until") == 5
    refused = visitor.open(f"{path}/secret").press("Rotate secret")
    assert (refused.status, refused.secret) == (409, None)
    assert refused.press("Rotate secret", revokeOld="on").secret
    assert "An old secret" not in visitor.open(path).text


@only_sqlite
def test_a_secret_may_be_brought_along(server, receiver):
    first, second = ("whsec_" + b64encode(bytes([size]) * size).decode() for size in (24, 64))
    path = "/v1/endpoints/api/rotate-secret"

    made = server.post("/v1/endpoints", {"url": receiver.url(), "name": "api", "secret": first})
    rotated = server.post(path, {"secret": f" {second.rstrip('=')}\n"})

    assert (made["secret"], rotated["secret"]) == (first, second)
    assert server.post(path, {"secret": second}) == rotated
    assert signers(server, receiver, [first, second], "2027-01-01T01:00:00Z") == [0, 1]
    server.post(path, {"secret": second, "revokeOld": True})
    assert signers(server, receiver, [first, second], "2027-01-01T02:00:00Z") == [1]
    short, long = ("whsec_" + b64encode(b"h" * size).decode() for size in (23, 65))
    for bad in (short, long, first.removeprefix("whsec_"), first + "A", first + "-_", ""):
        problem = server.refusal("POST", path, {"secret": bad})
        assert "24 to 64" in problem["detail"]
        assert "aGho" not in str(problem)
