import pytest

from tests.support.manual import Reader, blocks
from tests.support.marks import only_sqlite

pytestmark = only_sqlite


@pytest.fixture
def reader(server, receiver, tmp_path):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    with Reader(tmp_path, env, {"https://app.example.com": receiver.url("")}) as reader:
        yield reader
        reader.names["duebell"].close()


def test_the_digest_guide_syncs_explains_and_replays(server, receiver, reader, capsys):
    set_up, sync, explain, replay, pause = blocks("docs/digests.md")
    for block in (set_up, sync, sync):
        reader.take(block)
    assert [each.result for each in reader.names["results"]] == ["unchanged"] * 2
    assert "1 calls in the peak take 1 s []" in capsys.readouterr().out

    receiver.answer = lambda call: 410 if call.json["data"] == {"user": 42} else 200
    server.advance("2027-01-02T00:00:00Z")
    reader.take(explain)
    assert "2027-01-01 08:00:00+00:00 terminal_failed None [410]" in capsys.readouterr().out

    receiver.answer = 200
    reader.take(replay)
    server.advance("2027-01-02T00:00:00Z")
    assert [call.path for call in receiver.calls] == ["/digest", "/alerts", "/digest", "/digest"]
    assert server.states("digest:42") == ["terminal_failed", "succeeded", "planned"]

    for block in (pause, sync):
        reader.take(block)
    assert server.schedule("digest:41")["pausedUntil"] == "2027-01-14T05:00:00.000Z"


def test_the_month_end_guide_keeps_off_weekends_holidays_and_closed_dates(server, receiver, reader, capsys):
    reader.follow("docs/month-end.md")
    assert "payroll 2027-01-29 17:00:00+00:00 2027-01-28 17:00:00+00:00" in capsys.readouterr().out

    server.advance("2027-06-01T00:00:00Z")

    days = [call.json["occurrence"]["localTime"][5:] for call in receiver.calls]
    assert days == [f"{day}T17:00" for day in ("01-28", "02-26", "03-31", "04-30", "05-28")]


def test_the_backfill_guide_runs_last_week(server, receiver, reader):
    reader.follow("docs/backfill.md")

    server.advance("2027-01-01T00:00:00Z")

    assert receiver.times() == [f"2026-12-{day}T02:00:00.000Z" for day in range(21, 28)]


def test_the_reminder_guide_moves_one_booking_and_cancels_another(server, receiver, reader):
    reader.follow("docs/reminders.md")

    server.advance("2027-01-10T00:00:00Z")

    assert reader.names["too_late_to_stop"] == []
    sent = [(call.json["data"], call.planned_for) for call in receiver.calls]
    assert sent == [({"booking": 7}, "2027-01-05T08:00:00.000Z")]
