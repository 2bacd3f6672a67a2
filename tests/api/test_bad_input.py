import json

from duebell.api.operations import OPERATIONS
from tests.api.samples import DAILY, URL, everything, examples_of, path_of, populate, query_of
from tests.support.marks import only_sqlite

MEBIBYTE = 1024 * 1024
# What is added to a good request, the field blamed, and words from the cause or the fix.
BAD_SCHEDULES = [
    ({"cron": None}, "", "exactly one of at"),
    ({"everySeconds": 60}, "", "everySeconds and cron cannot be combined"),
    ({"cron": "0 0 30 2 *"}, "/cron", "never"),
    ({"cron": "0 0 * * *\0"}, "/cron", "\\x00"),
    ({"timeZone": "US/Eastern"}, "/timeZone", "America/New_York"),
    ({"cron": None, "everySeconds": 59}, "/everySeconds", "Send 60 or more"),
    ({"cron": None, "everySeconds": 60, "timeZone": "UTC"}, "/timeZone", "no effect"),
    ({"cron": None, "everySeconds": "60"}, "/everySeconds", "without quotes"),
    ({"cron": None, "delaySeconds": 1.5}, "/delaySeconds", "fraction"),
    ({"cron": None, "delaySeconds": True}, "/delaySeconds", "whole number"),
    ({"cron": None, "delaySeconds": 10**400}, "/delaySeconds", "Send 315,360,000 or less"),
    ({"cron": None, "at": "2027-03-28T09:00"}, "/at", "Add timeZone"),
    ({"cron": None, "at": "3000-01-01T00:00:00Z"}, "/at", "1970 to 2999"),
    ({"cron": None, "at": "01/02/2027 09:00"}, "/at", "could be swapped"),
    ({"cron": None, "at": 1_798_794_000}, "/at", "seconds or milliseconds"),
    ({"startsAt": 1_798_794_000.5}, "/startsAt", "seconds or milliseconds"),
    ({"cron": None, "delaySeconds": 1, "maxOccurrences": 2}, "/maxOccurrences", "Only repeating"),
    ({"startsAt": "2027-02-01T00:00:00Z", "endsAt": "2027-01-31T00:00:00Z"}, "/endsAt", "before startsAt"),
    ({"url": None}, "/endpoint", "exactly one of endpoint"),
    ({"url": "example.com/hook"}, "/url", "https://"),
    ({"url": "https://me:hush@example.com/"}, "/url", "secretHeaders"),
    ({"url": "https://example.com:99999/"}, "/url", "port"),
    ({"url": f"{URL}\r\nX-Injected: 1"}, "/url", "Percent-encode"),
    ({"key": "sch_mine"}, "/key", "Only ids start with sch_"),
    ({"key": "line\n"}, "/key", "1 to 200 of"),
    ({"description": "a\0b"}, "/description", "NUL"),
    ({"description": "half \ud83d"}, "", "half of an emoji"),
    ({"description": "x" * 1001}, "/description", "within 1,000 characters"),
    ({"labels": {"a/b": "\0"}}, "/labels/a~1b", "NUL"),
    ({"labels": {"a": 1}}, "/labels/a", "in quotes"),
    ({"labels": dict.fromkeys("abcdefghijklmnopq", "")}, "/labels", "at most 16"),
    ({"data": {"deep": [{"\udc00": 1}]}}, "", "surrogate pair (byte"),
    ({"data": json.loads("[" * 65 + "]" * 65)}, "/data", "64 levels"),
    ({"data": "x" * 65_535}, "/data", "65,537 bytes"),
    ({"delivery": {"method": "HEAD"}}, "/delivery/method", "'POST', 'PUT'"),
    ({"retry": {"maxAttempts": 51}}, "/retry/maxAttempts", "50 or less"),
    ({"retry": {"max_attempts": 5}}, "/retry/max_attempts", "Did you mean maxAttempts?"),
    ({"retry": 3}, "/retry", "JSON object"),
    ({"timezone": "UTC"}, "/timezone", "Did you mean timeZone?"),
    ({"tz": "UTC"}, "/tz", "Did you mean timeZone?"),
    ({"method": "GET"}, "/method", "Did you mean delivery.method?"),
    ({"delay": 60}, "/delay", "Did you mean delaySeconds?"),
    ({"every": 60}, "/every", "Did you mean everySeconds?"),
    ({"status": "paused"}, "/status", "Did you mean paused?"),
    ({"body": {"user": 42}}, "/body", "Did you mean data?"),
    ({"timeout": 60}, "/timeout", "Did you mean delivery.maxDurationSeconds?"),
]
BAD_ENDPOINTS = [
    ({"url": None}, "/url", "required"),
    ({"url": 7}, "/url", "string"),
    ({"headers": {"X-A": "1\r\nX-B: 2"}}, "/headers/X-A", "line breaks"),
    ({"headers": {"X-A\nX-B": "1"}}, "/headers/X-A\nX-B", "line breaks"),
    ({"secretHeaders": {"X-A": "hush\n"}}, "/secretHeaders/X-A", "line breaks"),
    ({"secretHeaders": {"X-A": "hush\0"}}, "/secretHeaders/X-A", "printable"),
    ({"headers": {"Webhook-Id": "1"}}, "/headers/Webhook-Id", "controls this header"),
    ({"headers": {"x-a": "1"}, "secretHeaders": {"X-A": "hush"}}, "/headers", "twice"),
    ({"maxConcurrency": 0}, "/maxConcurrency", "1 or more"),
]
BAD_BODIES = [
    (b"", "", "whole JSON object"),
    (b"[]", "", "JSON object"),
    (b'{\n"cron": "@daily",\n}', "", "trailing comma in object (byte 20)"),
    (b'{"data": NaN}', "", "no NaN"),
    (b'{"data": "\xe9"}', "", "in UTF-8"),
    ('{"data": 1}'.encode("utf-16"), "", "in UTF-8"),
    (b'{"data": ' + b"[" * 100_000, "", "nests too deeply"),
    (b'{"data": [' + b"9" * 5000 + b"]}", "", "4,300 digits"),
    (b'{"delaySeconds": 1e99999999999999999999}', "", "exponent"),
    (b'{"delaySeconds": 1e999999999}', "/delaySeconds", "whole number"),
]
BAD_QUERIES = [
    ("schedules?limit=1001", "/limit", "1,000 or less"),
    ("schedules?limit=ten", "/limit", "whole number"),
    ("schedules?limit=1&limit=2", "/limit", "more than once"),
    ("schedules?status=running", "/status/0", "'active'"),
    ("schedules?label=team", "/label/0", "name=value"),
    ("schedules?keyPrefix=%00", "/keyPrefix", "NUL"),
    ("schedules?key_prefix=", "/key_prefix", "Did you mean keyPrefix?"),
    ("occurrences?from=yesterday", "/from", "2027-07-28T15:00:00Z"),
]


def test_a_refusal_names_the_field_the_cause_and_the_fix_and_stores_nothing(api):
    before = everything(api)
    cases = [
        *(("POST", "schedules", json.dumps(DAILY | change), *rest) for change, *rest in BAD_SCHEDULES),
        *(("POST", "endpoints", json.dumps({"url": URL} | change), *rest) for change, *rest in BAD_ENDPOINTS),
        *(("POST", "schedules", *case) for case in BAD_BODIES),
        *(("GET", target, None, *rest) for target, *rest in BAD_QUERIES),
    ]
    for method, target, body, pointer, words in cases:
        problem = api.refusal(method, f"/v1/{target}", content=body)
        assert (problem["status"], problem["code"]) == (400, "invalid_request")
        assert [each["pointer"] for each in problem["errors"]] == [pointer], problem
        assert words in problem["errors"][0]["detail"]
        assert words in problem["detail"]
        assert "hush" not in json.dumps(problem)
    assert everything(api) == before


@only_sqlite
def test_no_operation_ignores_a_field_or_parameter(admin):
    ids = populate(admin)
    before = everything(admin)
    for operation in OPERATIONS:
        path, example = path_of(operation, ids), examples_of(operation)[0]
        problems = [
            admin.refusal(operation.method, path, example, params=query_of(operation) | {"pretend": ""})
        ]
        if operation.method != "GET":
            problems.append(admin.refusal(operation.method, path, (example or {}) | {"pretend": True}))
        for problem in problems:
            assert problem["errors"][0]["pointer"] == "/pretend", operation.id
    assert everything(admin) == before


def test_an_absurd_id_is_not_found(admin):
    for operation in (each for each in OPERATIONS if "{" in each.path):
        for id in ("%00", "%ED%A0%80", "a%0A%27", "x" * 5000):
            path, body = operation.path.format(id=id, ref=id, name=id), examples_of(operation)[0]
            problem = admin.refusal(operation.method, path, body, params=query_of(operation))
            assert problem["status"] == (400 if operation.method == "PUT" else 404), operation.id


@only_sqlite
def test_a_body_may_be_a_mebibyte_or_sixteen_for_a_batch(api):
    for path, request, limit in (
        ("/v1/schedules", DAILY, MEBIBYTE),
        ("/v1/batch", {"operations": []}, 16 * MEBIBYTE),
    ):
        body = json.dumps(request).encode().ljust(limit)
        api.call("POST", path, content=body)
        for too_large in (body + b" ", iter([body, b" "])):
            assert api.refusal("POST", path, content=too_large)["code"] == "too_large"


@only_sqlite
def test_no_depth_of_nesting_breaks_a_request_with_an_idempotency_key(api):
    for depth in range(940, 1000):
        body = f'{{"cron": "@daily", "url": "{URL}", "data": {"[" * depth}{"]" * depth}}}'
        assert (
            "64 levels"
            in api.refusal("POST", "/v1/schedules", content=body, headers={"Idempotency-Key": "k"})["detail"]
        )


@only_sqlite
def test_input_as_people_send_it_is_the_same_as_clean_input(api):
    api.put("digest", **DAILY, delivery={"method": "PUT"}, retry={"maxAttempts": 3})
    typed = {
        "cron": " @DAILY ",
        "url": f" {URL}\n",
        "delivery": {"method": "put "},
        "retry": {"maxAttempts": 3.0},
    }
    body = (
        json.dumps(typed | {"at": None, "labels": None}, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    )
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Authorization": f"bearer  {api.key}"}

    assert api.call("PUT", "/v1/schedules/digest", content=body, headers=headers)["result"] == "unchanged"
    for nothing in (b"", b"{}", b"null", b"\r\n"):
        api.call("POST", "/v1/schedules/digest/pause", content=nothing)
    assert api.items("/v1/schedules", status="Active, PAUSED,", include="Definition") == [
        api.schedule("digest")
    ]


@only_sqlite
def test_one_thing_mistaken_for_another_is_named_and_changes_nothing(api):
    api.put("digest", **DAILY)
    before = everything(api)
    for key, change, headers, status, words in (
        ("digest", {"url": None, "endpoint": URL}, {}, 404, "Send a URL as url"),
        ("digest", {}, {"If-Match": '"1"'}, 412, "not its revision"),
        ("unused", {}, {"If-Match": "*"}, 412, "No schedule has this key"),
        ("digest", {}, {"If-None-Match": "*"}, 400, "To create only"),
    ):
        problem = api.refusal("PUT", f"/v1/schedules/{key}", DAILY | {"data": 1} | change, headers=headers)
        assert problem["status"] == status
        assert words in problem["detail"]
    assert everything(api) == before


@only_sqlite
def test_a_wrong_route_or_method_is_a_problem_document(api):
    assert api.refusal("GET", "/v1/schedule")["code"] == "not_found"
    assert "slash" in api.refusal("POST", "/v1/schedules/", DAILY)["detail"]
    assert api.refusal("POST", "/v1/schedules/digest")["status"] == 405
    assert set(api.http.post("/v1/schedules/x").headers["allow"].split(", ")) == {
        "GET",
        "HEAD",
        "PUT",
        "PATCH",
        "DELETE",
    }
