"""What a job and a worker do, as plain requests."""

import json

import httpx

from duebell.timing.instants import format_instant, parse_instant
from tests.support.servers import START

_keyless = httpx.Client(trust_env=False, verify=False, timeout=60)


def at(seconds: float) -> str:
    """That long after the test clock's start."""
    return format_instant(parse_instant(START, "START") + round(seconds * 1000))


def send_report(headers: dict, status: str, via=None, **fields) -> httpx.Response:
    """`via` is the server to send it to, if not the one that the call names."""
    url = headers["duebell-report-url"]
    url = via.url + httpx.URL(url).path if via else url
    return _keyless.post(url, content=json.dumps({"status": status, **fields}))


def report(headers: dict, status: str, via=None, **fields) -> str:
    """`go on`, `stop`, or the code of the refusal."""
    answer = send_report(headers, status, via, **fields).json()
    return answer.get("code") or ("stop" if answer["stop"] else "go on")


def claim(api, endpoint: str = "workers", **body) -> list[dict]:
    return api.post(f"/v1/endpoints/{endpoint}/claim", body)["calls"]


def key_of(call: dict) -> str:
    return json.loads(call["body"])["schedule"]["key"]


def endpoint_of(api, ref: str) -> dict:
    return api.get(f"/v1/endpoints/{ref}")["endpoint"]


def endings(api, key: str) -> list[tuple]:
    """The outcome and error of each closed attempt of the schedule's first run."""
    return [(each["outcome"], each["error"]) for each in api.attempts(api.history(key)[0]["id"])]
