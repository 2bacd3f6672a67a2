"""A backlog drains through a rate limit, on the real clock and every node."""

import re
import time
from bisect import bisect_left
from collections import Counter

from benchmarks.jobs.stage import Stage, require_same, sync
from tests.support.api import Api
from tests.support.waiting import eventually

PER_SECOND = 100
_SUCCEEDED = re.compile(r'duebell_attempts_total\{outcome="succeeded"\} (\d+)')


def drain(stage: Stage, calls: int) -> list[Api]:
    """Checks only what a busy machine cannot upset: every call comes once, and none before its slot."""
    nodes = stage.start_nodes(clock=None)
    api = nodes[0]
    endpoint = api.add_endpoint(stage.receiver.url(), maxPerSecond=PER_SECOND)
    api.post(f"/v1/endpoints/{endpoint}/pause")
    sync(api, calls, lambda number: (f"mail:{number}", {"delaySeconds": 0, "endpoint": endpoint}))

    released_at = time.time()
    api.post(f"/v1/endpoints/{endpoint}/resume")
    eventually(lambda: len(stage.arrivals) >= calls, 30 + 3 * calls / PER_SECOND)

    require_same(Counter(each.key for each in stage.arrivals), Counter(f"mail:{n}" for n in range(calls)))
    for place, at in enumerate(sorted(each.at for each in stage.arrivals)):
        assert at > released_at + (place - 1) / PER_SECOND, f"call {place} came before its slot"
    return nodes


def pacing(stage: Stage, calls: int) -> None:
    """Limited to 100 a second, the receiver sees at most 110 in any second and 95 or more on average."""
    nodes = drain(stage, calls)
    eventually(lambda: sum(map(_calls_made, nodes)) == calls)  # results are recorded after they arrive
    for number, made in enumerate(map(_calls_made, nodes), 1):
        stage.figures[f"calls from node {number}"] = made
        assert made, "a node took no part"
    times = sorted(each.at for each in stage.arrivals)
    busiest = max(bisect_left(times, at + 1) - place for place, at in enumerate(times))
    average = (calls - 1) / (times[-1] - times[0])
    stage.figures |= {"busiest second": busiest, "average": round(average, 1)}
    assert busiest <= 110 and average >= 95, stage.figures


def _calls_made(node: Api) -> int:
    [made] = _SUCCEEDED.findall(node.http.get("/metrics").text)
    return int(made)
