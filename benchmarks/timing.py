"""Instants, percentiles, and how far ahead to set a due instant."""

import math
import time
from collections.abc import Iterable
from datetime import UTC, datetime


class RoundFailed(Exception):
    """A call was lost, doubled, early or unrecorded, or a measurement could not be taken."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def sleep_until(instant_ms: int) -> None:
    time.sleep(max(0, instant_ms - now_ms()) / 1000)


def to_datetime(instant_ms: int) -> datetime:
    return datetime.fromtimestamp(instant_ms / 1000, UTC)


def rfc3339(instant_ms: int) -> str:
    return to_datetime(instant_ms).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def from_rfc3339(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def p99(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(0.99 * len(ordered)) - 1]


class LoadPace:
    """Remembers how fast one contestant loads, so that its rush starts soon after its loading ends."""

    FIRST_GUESS_PER_SECOND = 2500
    MARGIN = 1.25
    # Nobody starts a rush while still busy with the last batch.
    REST_MS = 200

    def __init__(self) -> None:
        self._per_second: float | None = None

    def due_after_loading(self, count: int) -> int:
        seconds = count / (self._per_second or self.FIRST_GUESS_PER_SECOND)
        return now_ms() + round(1000 * self.MARGIN * seconds) + 2 * self.REST_MS

    def loaded_in_time(self, count: int, seconds: float, due_ms: int) -> bool:
        """Note a load that has just ended, and say whether it left a rest before the due instant."""
        measured = count / seconds
        # A slow load is believed at once and a fast one by halves, since an overrun costs a whole turn.
        self._per_second = min(measured, (measured + (self._per_second or measured)) / 2)
        return now_ms() + self.REST_MS <= due_ms
