import json

import pytest

from tests.files.importers.importing import invoke, run_import

DAILY = {"path": "/api/digest", "schedule": "0 5 * * *"}


def convert(**content):
    return run_import(json.dumps(content, indent=1), "vercel", "-", "--url", "shop.example/")


def test_a_cron_job_becomes_the_request_that_vercel_makes():
    schedule, endpoint = convert(crons=[DAILY]).only()
    assert (schedule["cron"], schedule["timeZone"], schedule["retry"]) == (
        "0 5 * * *",
        "UTC",
        {"maxAttempts": 1},
    )
    assert schedule["delivery"] == {"method": "GET", "maxDurationSeconds": 3600, "onOverlap": "allow"}
    assert endpoint == {
        "url": "https://shop.example/api/digest",
        "headers": {"User-Agent": "vercel-cron/1.0", "x-vercel-cron-schedule": "0 5 * * *"},
        "secretHeaders": {"Authorization": "Bearer ${CRON_SECRET}"},
        "circuitBreaker": False,
    }


def test_a_schedule_keeps_its_zone_and_jitter():
    named = DAILY | {"requestMethod": "GET", "timezone": "Asia/Tokyo", "jitter": 5}
    schedule, _ = convert(schedules={"digest": named}).only()
    assert (schedule["timeZone"], schedule["spreadSeconds"]) == ("Asia/Tokyo", 300)


def test_a_secret_in_a_path_becomes_a_variable():
    imported = convert(crons=[DAILY | {"path": "/api/digest?token=s3cr3t-value"}])
    assert imported.only()[1]["url"].endswith("?token=${VERCEL_SHOP_EXAMPLE_TOKEN}")
    assert "s3cr3t" not in imported.output + imported.report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"crons": [DAILY | {"schedule": "0 5 * * MON"}]}, "written as numbers"),
        ({"crons": [DAILY | {"schedule": "0 5 1 * 1"}]}, "beside a weekday"),
        ({"crons": [DAILY | {"path": "@other.example/"}]}, "begin with /"),
        ({"crons": [DAILY | {"timezone": "Asia/Tokyo"}]}, "'timezone' is not"),
        ({"crons": [{"path": "/a"}]}, "no schedule"),
        ({"schedules": {"a": {"schedule": "0 5 * * *", "function": "api/a.ts"}}}, "only Vercel can reach"),
        ({"schedules": {"a": DAILY}}, "not GET"),
    ],
)
def test_what_cannot_be_repeated_is_left_out(content, cause):
    imported = convert(**content)
    assert (imported.schedules, imported.status, cause in imported.report) == ([], 3, True)


@pytest.mark.parametrize("text", ["{}", '{"crons": []}', '{"crons": {}}', '{"crons": ['])
def test_a_file_without_jobs_gives_no_file(text):
    result = invoke("vercel", "-", "--url", "https://shop.example", stdin=text)
    assert (result.exit_code, result.stdout) == (1, "")
