"""The fixtures come with Duebell."""

from datetime import UTC, datetime, timedelta

from fastapi.testclient import TestClient
from main import app, jobs, weekly_report


def test_a_moved_booking_gets_one_reminder_and_a_cancelled_one_none(duebell, serve_jobs, capsys):
    serve_jobs(jobs)
    web = TestClient(app)
    web.put("/bookings/1", json={"email": "ada@example.com", "starts_at": "2027-01-02T12:00Z"})
    web.put("/bookings/1", json={"email": "ada@example.com", "starts_at": "2027-01-03T12:00Z"})
    web.put("/bookings/2", json={"email": "bob@example.com", "starts_at": "2027-01-03T12:00Z"})
    web.delete("/bookings/2")

    duebell.clock.advance(timedelta(days=3))  # from 2027-01-01

    assert capsys.readouterr().out == "Reminding ada@example.com of 2027-01-03 12:00\n"


def test_the_report_with_no_server(duebell_secret, capsys):
    call = weekly_report.signed_call(datetime(2027, 1, 4, 9, tzinfo=UTC))

    answer = TestClient(app).post("/jobs/", content=call.body, headers=call.headers)

    assert answer.status_code == 200
    assert capsys.readouterr().out == "Report for the week before 2027-01-04\n"
