"""Saving a schedule's form after someone else has changed the schedule."""

import pytest

from tests.support.marks import only_sqlite

pytestmark = only_sqlite


@pytest.fixture
def editor(server, visitor, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint, labels={"team": "mail", "tier": "1"})
    return visitor.open("/schedules/job/edit")


def change(server, **patch):
    return server.call("PATCH", "/v1/schedules/job", patch)["schedule"]


def test_changes_to_other_fields_and_labels_are_kept(server, editor):
    theirs = change(server, cron="0 7 * * *", retry={"maxAttempts": 2}, labels={"tier": "2", "new": "x"})

    editor.press("Save changes", description="mine", labels="team=post\ntier=1")

    labels = {"team": "post", "tier": "2", "new": "x"}
    assert server.schedule("job")["definition"] == theirs["definition"] | {
        "description": "mine",
        "labels": labels,
    }


def test_a_change_to_the_same_field_is_shown_first_and_only_that_is_overwritten(server, editor):
    theirs = change(server, cron="0 7 * * *", description="theirs", labels={"tier": "2", "new": "x"})

    page = editor.press("Save changes", cron="@hourly", labels="team=mail")

    assert page.status == 409
    assert "Cron expression 0 7 * * * Label tier 2" in page.text
    assert server.schedule("job") == theirs
    page.press("Save changes")
    mine = {"cron": "@hourly", "labels": {"team": "mail", "new": "x"}}
    assert server.schedule("job")["definition"] == theirs["definition"] | mine


def test_an_edited_zone_does_not_silently_undo_a_change_of_kind(server, editor):
    change(server, everySeconds=3600)

    page = editor.press("Save changes", timeZone="Asia/Tokyo")

    assert (page.status, server.schedule("job")["recurrence"]["kind"]) == (409, "every")
    page.press("Save changes")
    assert server.schedule("job")["recurrence"] == {
        "kind": "cron",
        "cron": "@daily",
        "timeZone": "Asia/Tokyo",
    }


def test_a_schedule_cancelled_meanwhile_is_revived_only_after_saying_so(server, editor):
    server.control("job", "cancel")

    page = editor.press("Save changes", description="mine")

    assert "This schedule is cancelled. Saving makes it active again." in page.text
    assert server.schedule("job")["status"] == "cancelled"
    page.press("Save changes")
    assert server.schedule("job")["status"] == "active"
