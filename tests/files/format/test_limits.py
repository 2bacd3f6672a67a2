"""A file takes what the API takes and no more, or an apply would fail halfway."""

import pytest
from pydantic import ValidationError

from duebell.files.format import models
from duebell.service.endpoints.inputs import EndpointInput
from duebell.service.schedules.inputs import ScheduleInput

URL = "https://example.com/"
NUMBERS = [
    each + step for each in (0, 50, 60, 10_000, 86_400, 100_000, 31_536_000, 2**31) for step in (-1, 0, 1)
]
TEXTS = ["", "a=b", "a\0", *("x" * (each + step) for each in (128, 256, 1000, 8192) for step in (0, 1))]
HOSTS = [
    "a..b",
    "a_b",
    "A.B.",
    "[::1]:80",
    "[::1",
    "a:0",
    "a:65536",
    "a:",
    "a|b",
    "a%20b",
    "x" * 64,
    "u@a",
    "",
]
PATHS = ["a|b{c}", "%zz", "é", "a b", "#", "x" * 2028, "x" * 2029]
HEADERS = ["Upgrade", "expect", "Host", "webhook-id", "Duebell-X", "Content-Type", "a b", *TEXTS]


def accepts(model, fields):
    try:
        model.model_validate(fields)
    except ValidationError:
        return False
    return True


def schedule_cases():
    for number in NUMBERS:
        yield from ({name: number} for name in ("everySeconds", "maxOccurrences", "spreadSeconds"))
        yield {"lateness": {"maxStalenessSeconds": number}}
        yield {"delivery": {"maxDurationSeconds": number}}
        for name in ("maxAttempts", "initialDelaySeconds", "maxDelaySeconds", "maxAgeSeconds"):
            yield {"retry": {name: number}}
    for text in TEXTS:
        yield from ({"key": text}, {"description": text}, {"labels": {text: "a"}}, {"labels": {"a": text}})


def endpoint_cases():
    yield from ({name: number} for name in ("maxConcurrency", "maxPerSecond") for number in NUMBERS)
    yield from ({"url": f"http://{host}/"} for host in HOSTS)
    yield from ({"url": URL + path} for path in PATHS)
    yield from ({"headers": {name: "a"}} for name in HEADERS)
    yield from ({"headers": {f"h{number}": "a" for number in range(count)}} for count in (32, 65))
    for text in TEXTS:
        yield from ({"description": text}, {"headers": {"a": text}})


@pytest.mark.parametrize(
    ("in_file", "in_api", "required", "cases"),
    [
        (models.Schedule, ScheduleInput, {"key": "a"}, schedule_cases),
        (models.Endpoint, EndpointInput, {"url": URL}, endpoint_cases),
    ],
)
def test_a_file_and_the_api_agree_on_every_limit(in_file, in_api, required, cases):
    verdicts = [
        (case, accepts(in_file, required | case), accepts(in_api, required | case)) for case in cases()
    ]

    assert [str(case)[:80] for case, by_file, by_api in verdicts if by_file != by_api] == []
    assert {by_file for _, by_file, _ in verdicts} == {True, False}
