"""What the clients will do and when, drawn from a seed."""

from random import Random
from typing import Literal, NamedTuple

from duebell.timing.instants import MINUTE, SECOND, format_instant
from tests.chaos.witness import ROUTES

Action = Literal["create", "edit", "move", "cancel", "delete", "trigger"]
FATES = {"none": 74, "repeat": 5, "edit": 5, "move": 5, "cancel": 5, "delete": 3, "trigger": 3}

# Quick retries keep the run short; there are enough that no run of faults uses them up.
RETRY = {"initialDelaySeconds": 1, "maxDelaySeconds": 1, "maxAttempts": 50}


class Step(NamedTuple):
    when: int  # Unix milliseconds
    action: Action
    key: str
    times: tuple[int, ...]  # that the schedule has after this step
    definition: dict | None
    project: str = ""


def write_script(random: Random, count: int, start: int, end: int, endpoints: dict[str, str]) -> list[Step]:
    """Steps in order of time, which leave `count` times to run between `start` and about `end`."""
    steps, kept = [], 0
    while kept < count:
        [path] = random.choices(list(ROUTES), [route.share for route in ROUTES.values()])
        at = random.randrange(start, end)
        [fate] = random.choices(list(FATES), list(FATES.values()))
        if path == "/narrow":
            at -= at % (3 * SECOND)  # in bursts
            if fate == "repeat":  # its queue may be minutes long, and would rightly skip a repeating run
                continue
        settings = {"endpoint": endpoints[path], "retry": RETRY}
        life = _life(random, f"job-{len(steps)}", fate, at, end, settings)
        steps += (step._replace(project=ROUTES[path].project) for step in life)
        kept += len(life[-1].times)
    return sorted(steps, key=lambda step: step.when)


def _life(random: Random, key: str, fate: str, at: int, end: int, settings: dict) -> list[Step]:
    created = at - random.randrange(1600, 3000)
    if fate == "repeat":
        times = tuple(range(at, end, MINUTE))
        timing = {"everySeconds": 60, "startsAt": format_instant(at), "maxOccurrences": len(times)}
        # Long before the first time, since a past startsAt would only anchor the grid.
        return [Step(0, "create", key, times, settings | timing)]
    steps = [Step(created, "create", key, (at,), settings | {"at": format_instant(at)})]
    changed = at + random.randrange(-1500, 500)  # around its time, to race with the call
    if fate == "edit":
        steps.append(Step(changed, fate, key, (at,), settings | {"at": format_instant(at), "data": "edited"}))
    elif fate == "move":
        later = at + random.randrange(1, 2000)
        steps.append(Step(changed, fate, key, (later,), settings | {"at": format_instant(later)}))
    elif fate == "trigger":
        steps.append(Step(changed, fate, key, (at,), None))
    elif fate in ("cancel", "delete"):
        steps.append(Step(changed, fate, key, (), None))
    return steps
