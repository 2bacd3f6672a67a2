from tests.api.samples import URL
from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def test_preview_shows_clock_changes_and_bounds(api):
    london = {"cron": "30 1 * * *", "timeZone": "Europe/London"}
    spring = api.post("/v1/preview", london | {"after": "2027-03-27T12:00:00Z"})
    autumn = api.post("/v1/preview", london | {"after": "2027-10-30T12:00:00Z", "count": 1})

    assert [each["note"] for each in spring["times"]] == ["gap", None, None, None, None]
    assert spring["times"][0]["at"] == "2027-03-28T01:00:00.000Z"
    assert autumn["times"] == [
        {
            "at": "2027-10-31T00:30:00.000Z",
            "local": "2027-10-31T01:30:00+01:00",
            "note": "repeated",
            "movedFrom": None,
            "holiday": None,
        }
    ]
    assert "01:30" in spring["description"]
    bounded = api.post("/v1/preview", {"everySeconds": 60, "maxOccurrences": 2, "spreadSeconds": 30})
    assert [each["at"] for each in bounded["times"]] == [
        "2027-01-01T00:01:00.000Z",
        "2027-01-01T00:02:00.000Z",
    ]
    assert [each["code"] for each in bounded["warnings"]] == ["spread_not_shown"]


def test_accepting_and_previewing_warn_alike_about_the_repeated_hour(api):
    timing = {"cron": "*/5 * * * *", "timeZone": "Europe/London"}
    warnings = api.post("/v1/preview", timing)["warnings"]

    assert [each["code"] for each in warnings] == ["repeated_hour"]
    assert api.put("often", **timing, url=URL)["warnings"] == warnings
