"""Alerts in words, for Slack and for mail."""

from typing import get_args

import httpx
import pytest

from duebell.rules.alert_messages import AlertFacts, mail_message, slack_message
from duebell.rules.alerts import AlertType
from duebell.timing.instants import MINUTE, parse_instant
from tests.support.slack import Slack, shown

NOON = parse_instant("2027-03-01T12:00:00Z", "")
SITE = "https://ops.test/duebell"
FACTS = AlertFacts(
    "occurrence.failed",
    "shop",
    3,
    NOON,
    NOON + MINUTE,
    [("sch_1", "nightly")],
    [("ep_1", "billing")],
    [("No status came in time", 1), ("The receiver answered 500", 2)],
    f"{SITE}/",
)
TWO = {"schedules": [("sch_1", "nightly"), ("sch_2", None)], "endpoints": [("ep_1", "a"), ("ep_2", None)]}


@pytest.fixture
def slack():
    with Slack() as slack, httpx.Client(verify=False, trust_env=False) as client:
        slack.post = lambda message: client.post(slack.hook_url, json=message).text
        yield slack


def test_a_mail_says_what_failed_how_often_and_why():
    assert mail_message(FACTS) == {
        "subject": "[Duebell] shop: 3 runs of nightly failed",
        "text": f"""shop: 3 runs of nightly failed.
It happened 3 times, from 2027-03-01 12:00:00 UTC to 2027-03-01 12:01:00 UTC.

Open the schedule: {SITE}/schedules/sch_1

Why:
- The receiver answered 500 (2 times)
- No status came in time (once)

Schedules:
- nightly
  {SITE}/schedules/sch_1

Endpoints:
- billing
  {SITE}/endpoints/ep_1
""",
    }


@pytest.mark.parametrize(
    ("type", "changes", "title", "page"),
    [
        ("occurrence.failed", TWO, "3 runs of 2 schedules failed", "/failures"),
        ("occurrence.skipped", {"count": 1}, "1 run of nightly was skipped", "/schedules/sch_1"),
        ("occurrence.skipped", TWO, "3 runs of 2 schedules were skipped", "/failures?show=skipped"),
        ("schedule.disabled_invalid", TWO, "2 schedules can no longer run", "/schedules"),
        ("endpoint.down", {"schedules": []}, "endpoint billing is down", "/endpoints/ep_1"),
        ("endpoint.recovered", TWO, "2 endpoints have recovered", "/endpoints"),
        ("destination.failed", {"destination": "on-call"}, "alerts are not reaching on-call", "/"),
        ("test", {"schedules": [], "endpoints": [], "causes": []}, "this is a test alert", "/"),
    ],
)
def test_each_alert_has_its_words_and_its_page(slack, type, changes, title, page):
    assert slack.post(slack_message(FACTS._replace(type=type, **changes))) == "ok"
    pieces = shown(slack.messages[0])
    assert (pieces[0][0], pieces[-1][1]) == (f"shop: {title}", SITE + page)


def test_users_text_stays_text(slack):
    text = "<!channel> *a* <https://b.test|c> &amp;"
    named = [("id_1", f"{text}\r\n")]
    facts = FACTS._replace(project=f"shop\n{text}", schedules=named, endpoints=named, causes=[(text, 1)])
    assert slack.post(slack_message(facts)) == "ok"
    assert slack.markup == []
    assert (text, f"{SITE}/schedules/id_1") in shown(slack.messages[0])
    assert mail_message(facts)["subject"] == f"[Duebell] shop {text}: 3 runs of {text} failed"


@pytest.mark.parametrize("type", get_args(AlertType))
@pytest.mark.parametrize("count", [1, 100])
def test_the_largest_alert_fits(slack, type, count):
    long = "&" * 5000
    named = [(f"id_{number}", long) for number in range(count)]
    facts = AlertFacts(type, long, 10**9, NOON, NOON, named, named, [(long, 10**9)] * 5, SITE)
    assert slack.post(slack_message(facts)) == "ok"
    assert (("and 90 more", None) in shown(slack.messages[0])) == (count == 100)
    assert f"/schedules/id_{count - 1}\n" in mail_message(facts)["text"]


def test_the_mock_refuses_what_slack_does(slack):
    assert slack.post({"type": "alert.occurrence.failed", "data": {}}) == "no_text"
    assert slack.post({"blocks": slack_message(FACTS)["blocks"] * 51}) == "invalid_blocks"
    assert slack.post({"blocks": [{"type": "rich_text", "elements": [{"type": "text"}]}]}) == "invalid_blocks"
    assert (slack.post({"text": "<!here>"}), slack.markup) == ("ok", ["<!here>"])
