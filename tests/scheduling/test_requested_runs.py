"""A trigger or replay is somebody's explicit request, so it waits through edits and pauses."""

from tests.scheduling.january import at


def test_a_waiting_trigger_and_replay_outlive_an_edit_and_a_pause(server, put, calls, endpoint_control):
    first = put("daily", cron="0 1 * * *", data="old")["occurrence"]["id"]
    server.advance(at("01:00"))
    endpoint_control("pause", "daily")
    triggered = server.control("daily", "trigger")["occurrence"]["id"]
    replayed = server.post(f"/v1/occurrences/{first}/replay")["occurrence"]["id"]

    put("daily", cron="0 1 * * *", data="new", labels={"team": "mail"})
    server.control("daily", "pause")
    endpoint_control("resume", "daily")
    server.advance(at("02:00"))

    later = {call.webhook_id: call.json for call in calls("daily")[1:]}
    assert later.keys() == {triggered, replayed}
    assert {(body["data"], body["schedule"]["revision"]) for body in later.values()} == {("new", 2)}


def test_a_waiting_trigger_follows_its_schedule_to_another_endpoint(server, put, receiver, endpoint_control):
    held = put("daily", cron="0 1 * * *")["schedule"]["endpoint"]
    endpoint_control("pause", "daily")
    triggered = server.control("daily", "trigger")["occurrence"]["id"]

    put("daily", cron="0 1 * * *", url=receiver.url("/moved"))
    server.advance(at("00:01"))

    assert [(call.path, call.webhook_id) for call in receiver.calls] == [("/moved", triggered)]
    server.call("DELETE", f"/v1/endpoints/{held}")


def test_cancel_ends_a_waiting_trigger_for_good(server, put, receiver, endpoint_control):
    put("daily", cron="0 1 * * *")
    endpoint_control("pause", "daily")
    server.control("daily", "trigger")

    server.control("daily", "cancel")
    server.control("daily", "resume")
    endpoint_control("resume", "daily")
    server.advance(at("00:30"))

    assert receiver.calls == []
    assert server.states("daily") == ["cancelled:cancelled", "cancelled:cancelled", "planned"]


def test_a_trigger_that_queued_behind_a_due_time_runs_when_a_pause_withdraws_that_time(server, receiver):
    endpoint = server.add_endpoint(receiver.url())
    server.post(f"/v1/endpoints/{endpoint}/pause")
    server.put("job", cron="@hourly", endpoint=endpoint, delivery={"maxDurationSeconds": 60})
    server.advance("2027-01-01T01:10:00Z")
    asked = server.control("job", "trigger")["occurrence"]["id"]

    server.control("job", "pause")
    server.post(f"/v1/endpoints/{endpoint}/resume")
    server.advance("2027-01-01T01:10:00Z")

    assert [call.webhook_id for call in receiver.calls] == [asked]
