from datetime import date, timedelta

from standardwebhooks import Webhook

from tests.support.marks import only_sqlite


@only_sqlite
def test_a_daily_london_schedule_makes_365_signed_calls_in_2027(start_server, receiver):
    server = start_server(retention_days=400)
    answer = server.put("daily", cron="30 1 * * *", timeZone="Europe/London", url=receiver.url())

    server.advance("2028-01-01T00:00:00Z")

    days = [date(2027, 1, 1) + timedelta(days=count) for count in range(365)]
    hours = {day: "00:30" if date(2027, 3, 28) < day <= date(2027, 10, 31) else "01:30" for day in days}
    hours[date(2027, 3, 28)] = "01:00"
    expected = [f"{day}T{hour}:00.000Z" for day, hour in hours.items()]
    assert receiver.times() == expected
    for call in receiver.calls:
        Webhook(answer["secret"]).verify(call.body, call.headers)
    history = server.history("daily")
    assert [each["state"] for each in history] == ["succeeded"] * 365 + ["planned"]
    assert [each["settledAt"] for each in history[:-1]] == expected
