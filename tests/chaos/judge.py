"""Each function yields the breaches of one promise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tests.chaos.clients import Promises
from tests.chaos.routes import ROUTES
from tests.chaos.witness import Arrival
from tests.support.api import Api

RESUMING_SECONDS = 10


def lost(arrivals: list[Arrival], promises: Promises) -> Iterator[str]:
    done = [each for each in arrivals if each.result == "succeeded"]
    ran = {(each.key, each.planned_for) for each in untriggered(done, promises)}
    for key, planned_for in sorted(promises.must_run - ran):
        yield f"{key} never ran for {planned_for}"
    for id in sorted(promises.triggered - {each.webhook_id for each in done}):
        yield f"the trigger {id} never ran"


def untriggered(arrivals: list[Arrival], promises: Promises) -> list[Arrival]:
    return [each for each in arrivals if each.webhook_id not in promises.triggered]


def under_two_ids(arrivals: list[Arrival]) -> Iterator[str]:
    ids = defaultdict(set)
    for each in arrivals:
        ids[each.key, each.planned_for].add(each.webhook_id)
    return (f"{run} ran as {sorted(found)}" for run, found in ids.items() if len(found) > 1)


def early(arrivals: list[Arrival]) -> Iterator[str]:
    return (f"{each} came early" for each in arrivals if each.began * 1000 < each.planned_for)


def unwanted(arrivals: list[Arrival], promises: Promises) -> Iterator[str]:
    wanted = promises.must_run | promises.may_run
    for each in untriggered(arrivals, promises):
        if (each.key, each.planned_for) not in wanted:
            yield f"{each} was withdrawn before its time"
        elif each.began > promises.silent_after.get(each.key, each.began):
            yield f"{each} came after a cancel that had nothing in flight"


def repeats(arrivals: list[Arrival]) -> list[tuple[Arrival, Arrival]]:
    """Each call that was followed by another of its occurrence, with that other."""
    in_order = sorted(arrivals, key=lambda each: (each.webhook_id, each.began))
    return [(first, second) for first, second in pairwise(in_order) if first.webhook_id == second.webhook_id]


def unexplained_repeats(arrivals: list[Arrival], api: Api) -> Iterator[str]:
    for first, second in repeats(arrivals):
        attempts = api.attempts(first.webhook_id)
        outcomes = {number: attempt["outcome"] for number, attempt in enumerate(attempts, 1)}
        cause = "failed" if first.result == "failed" and first.was_taken else "ambiguous"
        if first.attempt >= second.attempt or outcomes.get(first.attempt) != cause:
            yield f"{second} repeats attempt {first.attempt}, but the record says {outcomes}"
        elif first.result == "succeeded" and first.was_taken:
            yield f"{second} repeats attempt {first.attempt}, whose success was acknowledged"
        elif first.result and attempts[first.attempt - 1]["error"] in ("heartbeat_lost", "report_timeout"):
            yield f"{second} repeats attempt {first.attempt}, whose job was alive and trying to report"
        elif second.began < first.ended:
            yield f"{second} came while attempt {first.attempt} was still open"


def misrecorded(occurrences: Iterable[dict], arrivals: list[Arrival], api: Api) -> Iterator[str]:
    """The history must tell what the receiver saw, and no attempt's result may be filed under another."""
    last_seen = {each.webhook_id: each for each in sorted(arrivals, key=lambda each: each.attempt)}
    for occurrence in occurrences:
        id, state, count = occurrence["id"], occurrence["state"], occurrence["attemptCount"]
        last = last_seen.pop(id, None)
        seen = last.attempt if last else 0
        if count < seen or (state == "succeeded" and count != seen):
            yield f"{id} is {state} after {count} attempts, and the receiver last saw attempt {seen}"
        elif last and not _agrees(last, state):
            yield f"{id} is {state}, and its last job was {last}"
        elif state not in ("succeeded", "cancelled", "skipped_stale"):
            yield f"{id} is {state}"
        elif count > 1:
            starts = [attempt["startedAt"] for attempt in api.attempts(id)]
            if len(set(starts)) != count:
                yield f"{id} has {count} attempts, recorded as starting at {starts}"
    yield from (f"{id} arrived, and is not in the history" for id in last_seen)


def _agrees(last: Arrival, state: str) -> bool:
    """A job's occurrence succeeds if, and only if, a node took its report of success."""
    is_reported_success = last.result == "succeeded" and bool(last.was_taken)
    return ROUTES[last.path].completion == "response" or is_reported_success == (state == "succeeded")


def holding_slots(arrivals: list[Arrival], promises: Promises) -> list[Arrival]:
    """Deleting a schedule frees the slot of its job, which may go on."""
    return [
        each
        for each in arrivals
        if ROUTES[each.path].completion == "response" or each.key not in promises.deleted
    ]


def slots_kept(api: Api) -> Iterator[str]:
    """Once all has settled."""
    for endpoint in api.items("/v1/endpoints"):
        if endpoint["openCalls"] or endpoint["acceptedCalls"]:
            yield f"{endpoint['url']} has {endpoint['openCalls']} open, {endpoint['acceptedCalls']} accepted"


def peak_concurrency(arrivals: list[Arrival], unhealthy: list[tuple[float, float]]) -> dict[str, int]:
    """By route, the most calls that were open at once while all nodes were healthy."""
    changes = sorted(
        (at, by, each.path) for each in arrivals for at, by in ((each.began, 1), (each.ended, -1))
    )
    open_now, peaks = dict.fromkeys(ROUTES, 0), dict.fromkeys(ROUTES, 0)
    for at, by, path in changes:
        open_now[path] += by
        if open_now[path] > peaks[path] and not any(began <= at <= ended for began, ended in unhealthy):
            peaks[path] = open_now[path]
    return peaks


def over_the_limit(peaks: dict[str, int]) -> Iterator[str]:
    for path, peak in peaks.items():
        if peak > ROUTES[path].max_concurrency:
            yield f"{path} had {peak} calls open, and its maxConcurrency is {ROUTES[path].max_concurrency}"


def slow_resumptions(arrivals: list[Arrival], failovers: list[float]) -> Iterator[str]:
    """`failovers` are when each new primary became reachable."""
    for at in failovers:
        if not any(at < each.began <= at + RESUMING_SECONDS for each in arrivals):
            yield f"no call came within {RESUMING_SECONDS} s of the failover at {at}"
