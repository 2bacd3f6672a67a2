"""Some of everything that the release can store, made through its API. It ends at 03:00 on 1 January."""

from types import SimpleNamespace

from tests.support.waiting import eventually

STOPPED_AT = "2027-01-01T03:00:00Z"
HOURLY_RETRIES = {"initialDelaySeconds": 3600, "maxDelaySeconds": 3600, "maxAttempts": 20}
SCOPES = ("schedules:read", "schedules:write", "endpoints:read", "endpoints:write")  # all that it knows
LONG = {"maxDurationSeconds": 600}

DEFINITIONS = {
    "planned": {"at": "2027-01-01T09:00:00Z", "data": {"big": 2**70, "text": "é 🔔"}, "labels": {"a": "b"}},
    "local": {"at": "2027-01-01T09:00", "timeZone": "America/New_York", "description": "A local time"},
    "daily": {"cron": "0 2 * * *", "timeZone": "Europe/London", "spreadSeconds": 600},
    "twice": {"everySeconds": 7200, "maxOccurrences": 2},
    "used-up": {"everySeconds": 3600, "maxOccurrences": 1},
    "delivered": {"at": "2027-01-01T01:00:00Z"},
    "gone": {"at": "2027-01-01T01:00:00Z"},
    "made-up-for": {"at": "2027-01-01T01:00:00Z"},
    "failed-twice": {"at": "2027-01-01T01:00:00Z"},
    "retrying": {"at": "2027-01-01T02:30:00Z", "data": [1.5, None], "retry": HOURLY_RETRIES},
    "in-flight": {"at": STOPPED_AT, "delivery": LONG},
    "at-most-once": {"at": STOPPED_AT, "delivery": LONG, "retry": {"maxAttempts": 1}},
    "paused": {"cron": "0 12 * * *"},
    "born-paused": {"cron": "0 12 * * *", "paused": True},
    "cancelled": {"cron": "0 12 * * *"},
    "every-setting": {
        "cron": "0 10 * * *",
        "startsAt": "2027-01-02T00:00:00Z",
        "endsAt": "2027-01-02T23:00:00Z",
        "maxOccurrences": 5,
        "spreadSeconds": 7,
        "data": {"only": "this"},
        "lateness": {"policy": "catchUp", "maxStalenessSeconds": 90},
        "delivery": {"method": "PUT", "body": "data", "maxDurationSeconds": 45, "onOverlap": "queue"},
        "retry": {
            "maxAttempts": 3,
            "initialDelaySeconds": 11,
            "maxDelaySeconds": 99,
            "maxAgeSeconds": 500,
            "onAmbiguous": "stop",
        },
    },
}

FILE = """
name: team
endpoints:
  from-file: {url: "%s", maxConcurrency: 3}
schedules:
  - {key: filed, cron: "0 5 2 * *", endpoint: from-file}
  - {key: filed-paused, cron: "@hourly", endpoint: from-file, paused: true}
"""


def key_of(call) -> str:
    return call.json["schedule"]["key"] if "schedule" in call.json else "every-setting"


def store_work(server, receiver) -> SimpleNamespace:
    """Leaves two calls open. Gives what a user would have kept: secrets, keys, requests and their answers."""
    receipts = []

    def with_receipt(path, body):
        request = {"url": path, "json": body, "headers": {"Idempotency-Key": f"receipt-{len(receipts)}"}}
        answer = server.http.post(**request).raise_for_status()
        receipts.append((request, answer))
        return answer.json()

    headers = {"headers": {"X-Team": "mail"}, "secretHeaders": {"Authorization": "Bearer hush-hush"}}
    made = with_receipt("/v1/endpoints", {"url": receiver.url("/main?x=1"), "name": "main", **headers})
    main = made["endpoint"]["id"]
    secrets = [made["secret"], with_receipt(f"/v1/endpoints/{main}/rotate-secret", None)["secret"]]
    held = server.add_endpoint(receiver.url("/held"), name="held", maxPerSecond=50, circuitBreaker=False)
    server.post(f"/v1/endpoints/{held}/pause")

    definitions = {key: each | {"endpoint": main} for key, each in DEFINITIONS.items()}
    definitions["held"] = {"at": "2027-01-01T02:00:00Z", "endpoint": held}
    definitions["triggered"] = {"at": "2090-01-01T00:00:00Z", "endpoint": held}
    puts = [{"op": "put", "ref": key, "schedule": each} for key, each in definitions.items()]
    with_receipt("/v1/batch", {"operations": puts})
    with_receipt("/v1/schedules", {"key": "delayed", "delaySeconds": 86_400, "endpoint": main})
    with_receipt("/v1/schedules/triggered/trigger", None)
    with_receipt("/v1/schedules/cancelled/cancel", None)
    server.control("paused", "pause")

    server.post("/v1/projects", {"name": "billing"})
    billing, reader = server.with_key(*SCOPES, project="billing"), server.with_key("schedules:read")
    billing.put("invoices", at="2027-01-01T08:00:00Z", url=receiver.url("/billing"))
    revoked = server.post("/v1/keys", {"project": "default", "scopes": ["schedules:read"]})
    server.call("DELETE", f"/v1/keys/{revoked['key']['id']}")

    answers = {"gone": 410, "made-up-for": 410, "failed-twice": 410, "retrying": (500, {}, b"Down")}
    receiver.answer = lambda call: answers.get(key_of(call), 200)
    server.advance("2027-01-01T01:30:00Z")
    del answers["made-up-for"]
    for key in ("made-up-for", "failed-twice"):
        server.post(f"/v1/occurrences/{server.history(key)[0]['id']}/replay")
    server.advance("2027-01-01T02:59:00Z")
    server.call("PUT", "/v1/alerts", {"endpoint": server.add_endpoint(receiver.url("/alerts"))})
    receiver.hold()
    server.advance(STOPPED_AT, wait=False)
    eventually(lambda: {"in-flight", "at-most-once"} <= {key_of(call) for call in receiver.calls})
    return SimpleNamespace(
        definitions=definitions,
        secrets=secrets,
        receipts=receipts,
        billing_key=billing.key,
        reader_key=reader.key,
        revoked_key=revoked["secret"],
    )
