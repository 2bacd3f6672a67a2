"""What the clients will do and when, drawn from a seed."""

import math
from random import Random
from typing import Literal, NamedTuple

from duebell.timing.instants import MINUTE, SECOND, format_instant
from tests.chaos.routes import ROUTES

Action = Literal["create", "repeat", "edit", "move", "cancel", "delete", "trigger"]
FATES = {"none": 74, "repeat": 5, "edit": 5, "move": 5, "cancel": 5, "delete": 3, "trigger": 3}

# Quick retries keep the run short; there are enough that no run of faults uses them up.
RETRY = {"initialDelaySeconds": 1, "maxDelaySeconds": 1, "maxAttempts": 50}
JOB = {"completion": "callback", "heartbeatSeconds": 15}


class Step(NamedTuple):
    when: int  # Unix milliseconds
    action: Action
    key: str
    path: str
    times: tuple[int, ...]  # that the schedule has after this step


def write_script(random: Random, count: int, start: int, end: int) -> list[Step]:
    """Steps in order of time, which leave `count` times to run between `start` and about `end`."""
    steps, kept = [], 0
    paths, shares = list(ROUTES), _shares(count / (end - start) * SECOND)
    while kept < count:
        [path] = random.choices(paths, shares)
        at = random.randrange(start, end)
        [fate] = random.choices(list(FATES), list(FATES.values()))
        if path == "/narrow":
            at -= at % (3 * SECOND)  # in bursts
            if fate == "repeat":  # its queue may be minutes long, and would rightly skip a repeating run
                continue
        steps += _life(random, f"job-{len(steps)}", path, fate, at, end)
        kept += len(steps[-1].times)
    return sorted(steps, key=lambda step: step.when)


def definition_after(step: Step, endpoints: dict[str, str]) -> dict:
    """Made when it is sent, since a large script could not hold them all."""
    first, repeats = format_instant(step.times[0]), step.action == "repeat"
    definition = {"endpoint": endpoints[step.path], "retry": RETRY}
    if ROUTES[step.path].completion != "response":
        definition["delivery"] = JOB | {"onOverlap": "allow"} if repeats else JOB
    if repeats:
        return definition | {"everySeconds": 60, "startsAt": first, "maxOccurrences": len(step.times)}
    return definition | {"at": first} | ({"data": "edited"} if step.action == "edit" else {})


def _shares(per_second: float) -> list[float]:
    """By route. What a limited one cannot carry goes to those with no such limit."""
    limited = [min(route.share, 100 * route.most_per_second / per_second) for route in ROUTES.values()]
    is_free = [math.isinf(route.most_per_second) for route in ROUTES.values()]
    spare = (100 - sum(limited)) / sum(is_free)
    return [share + spare * free for share, free in zip(limited, is_free, strict=True)]


def _life(random: Random, key: str, path: str, fate: str, at: int, end: int) -> list[Step]:
    if fate == "repeat":
        # Long before the first time, since a past startsAt would only anchor the grid.
        return [Step(0, fate, key, path, tuple(range(at, end, MINUTE)))]
    steps = [Step(at - random.randrange(2600, 4000), "create", key, path, (at,))]
    changed = at + random.randrange(-1500, 500)  # around its time, to race with the call
    if fate in ("edit", "trigger"):
        steps.append(Step(changed, fate, key, path, (at,)))
    elif fate == "move":
        steps.append(Step(changed, fate, key, path, (at + random.randrange(1, 2000),)))
    elif fate in ("cancel", "delete"):
        steps.append(Step(changed, fate, key, path, ()))
    return steps
