"""What Duebell promises about one schedule, judged only from the API and the receiver's calls."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

MINUTE = timedelta(minutes=1)
UNSETTLED = ("planned", "due", "dispatching", "retry_wait")


def read(instant: str) -> datetime:
    return datetime.fromisoformat(instant)


def write(instant: datetime) -> str:
    return instant.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Watched:
    """One key, with what has been done to it and seen of it."""

    definition: dict
    is_paused: bool = False
    is_cancelled: bool = False
    calls: list = field(default_factory=list)
    made_before_cancel: int = 0

    def check(self, now: datetime, schedule: dict, history: list[dict]) -> None:
        self._check_plan(now, schedule, history)
        self._check_calls({each["id"]: each for each in history})
        if self.is_cancelled:
            assert len(self.calls) == self.made_before_cancel, "called after a clean cancel"

    def _check_plan(self, now: datetime, schedule: dict, history: list[dict]) -> None:
        states = [each["state"] for each in history]
        assert (schedule["status"] == "paused") == self.is_paused
        assert (schedule["status"] == "cancelled") == self.is_cancelled
        if self.is_cancelled:
            assert set(states).isdisjoint(UNSETTLED), "a clean cancel left something waiting"
        elif self.is_paused:
            assert "planned" not in states
        elif schedule["recurrence"]["kind"] != "at":
            assert states.count("planned") == 1, "an active repeating schedule plans exactly one"
        else:
            assert states.count("planned") <= 1
            assert (schedule["status"] == "completed") == set(states).isdisjoint(UNSETTLED)
        assert sum(each["state"] == "due" and each["origin"] == "schedule" for each in history) <= 1
        for each in history:
            assert (each["settledAt"] is None) == (each["state"] in UNSETTLED)
            if each["state"] == "planned":
                assert now < read(each["dueAt"]) == read(schedule["nextRunAt"])
            elif each["state"] in UNSETTLED:
                assert read(each["dueAt"]) <= now, "came due early"

    def _check_calls(self, occurrences: dict[str, dict]) -> None:
        by_id = defaultdict(list)
        for call in self.calls:
            by_id[call.webhook_id].append(call)
        for id, occurrence in occurrences.items():
            numbers = [int(call.headers["duebell-attempt"]) for call in by_id[id]]
            assert numbers == list(range(1, occurrence["attemptCount"] + 1))
            assert len({call.body for call in by_id[id]}) <= 1, "a retry changed its body"
        started = [
            call.planned_for
            for call in self.calls
            if call.headers["duebell-attempt"] == "1" and occurrences[call.webhook_id]["origin"] == "schedule"
        ]
        assert started == sorted(set(started)), "a time started twice, or after a later one"

    def times_between(self, schedule: dict, until: datetime) -> list[datetime]:
        """The times that must come due, from the planned one on, if nothing is changed."""
        if schedule["nextRunAt"] is None or self.definition.get("spreadSeconds"):
            return []
        time, times = read(schedule["nextRunAt"]), []
        step = _step(self.definition)
        while time <= until:
            times.append(time)
            if step is None:
                break
            time += step
        return times


def _step(definition: dict) -> timedelta | None:
    """The test's expressions are all `*/N * * * *`."""
    if "cron" in definition:
        return int(definition["cron"].split()[0].removeprefix("*/")) * MINUTE
    return timedelta(seconds=definition["everySeconds"]) if "everySeconds" in definition else None
