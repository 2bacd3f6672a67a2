"""The two real changes that most tests use. Both are in force on 1 January 2027."""

from typing import NamedTuple


class Move(NamedTuple):
    zone: str
    old: str
    new: str

    def daily(self, receiver, **fields):
        return {"cron": "0 9 * * *", "timeZone": self.zone, "url": receiver.url(), **fields}

    def once(self, receiver, **fields):
        return {"at": "2027-01-01T09:00", "timeZone": self.zone, "url": receiver.url(), **fields}


EARLIER = Move("America/Vancouver", "2026.1", "2026.2")  # 09:00 goes from 17:00 to 16:00 UTC
LATER = Move("Africa/Casablanca", "2026.2", "2026.3")  # 09:00 goes from 08:00 to 09:00 UTC


def january(day, time):
    return f"2027-01-{day:02}T{time}:00.000Z"


def replans(server, **filters):
    return [each["data"] for each in server.items("/v1/events", type="schedule.replanned", **filters)]
