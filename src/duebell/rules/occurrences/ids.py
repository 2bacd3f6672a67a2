"""An occurrence's id, which is its `webhook-id`.

A planned time's id follows from the stored schedule, so a database restored from a backup calls that time
under the same id, and the receiver can drop it. Ids sort by planned time, and then in the order of making.
"""

from base64 import b32hexencode
from hashlib import blake2b

from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import Instant
from duebell.timing.timetable import Time

# An id is 130 bits: 45 for the planned time, then a rank among that time's occurrences, then a source.
_RANK_BITS, _SOURCE_BITS = 10, 75
_LAST_RANK = 2**_RANK_BITS - 1
_RANDOM_BITS, _KEPT_RANDOM_BITS = 56, 34


def planned_id(schedule: Schedule, time: Time) -> str:
    if time.at > schedule.planned_through:
        return _id(time.at, 0, _shortened(schedule.id))
    # An earlier plan may have left a settled occurrence at this time, so the plan's number tells them apart.
    digest = blake2b(f"{schedule.id} {schedule.plan_count} {time.local}".encode(), digest_size=10).digest()
    return _id(time.at, min(schedule.plan_count, _LAST_RANK - 1), int.from_bytes(digest))


def requested_id(planned_for: Instant, new_id: str) -> str:
    """For a trigger or replay, which is a new run every time."""
    return _id(planned_for, _LAST_RANK, _shortened(new_id))


def _shortened(id: str) -> int:
    """An id's millisecond and its last random bits. Unlike a hash, it keeps a batch close in an index."""
    number = int(id.partition("_")[2], 16)
    return number >> _RANDOM_BITS << _KEPT_RANDOM_BITS | number % (1 << _KEPT_RANDOM_BITS)


def _id(planned_for: Instant, rank: int, source: int) -> str:
    number = (planned_for << _RANK_BITS | rank) << _SOURCE_BITS | source % 2**_SOURCE_BITS
    return "occ_" + b32hexencode(number.to_bytes(20))[-26:].decode().lower()


def attempt_id(new_id: str, occurrence_id: str) -> str:
    """It ends in its occurrence's id, so that it can be found with no index of its own."""
    return new_id + occurrence_id.removeprefix("occ_")


def occurrence_of_attempt(id: str) -> str:
    return f"occ_{id[-26:]}"
