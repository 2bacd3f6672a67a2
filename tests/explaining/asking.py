"""Shorthands for tests that happen on 1 January 2027."""

ONE_TRY = {"retry": {"maxAttempts": 1}}
HOURLY = {"cron": "@hourly", **ONE_TRY}


def at(time: str, day: int = 1) -> str:
    """From `HH:MM` or `HH:MM:SS`, as answers write it."""
    return f"2027-01-{day:02}T{f'{time}:00'[:8]}.000Z"


def explain(api, ref: str, instant: str) -> dict:
    return api.get(f"/v1/schedules/{ref}/explain", at=instant)


def codes(api, ref: str, *times: str) -> list[str]:
    return [explain(api, ref, at(time))["code"] for time in times]


def owed(api, **filters) -> list[dict]:
    """Oldest first."""
    return api.items("/v1/occurrences", owed=True, **filters)[::-1]


def owed_times(api, **filters) -> list[str]:
    return [each["plannedFor"][11:16] for each in owed(api, **filters)]


def settle(server) -> None:
    """Make the calls that are due, without moving the clock."""
    server.advance(server.get("/v1/clock")["now"])


def replay(api, occurrence: dict, **body) -> dict:
    return api.post(f"/v1/occurrences/{occurrence['id']}/replay", body)["occurrence"]


def set_paused(api, endpoint: str, is_paused: bool) -> None:
    api.post(f"/v1/endpoints/{endpoint}/{'pause' if is_paused else 'resume'}")
