"""How far ahead a turn looks. Its calls wait for their instants, so the time it takes makes none late."""

from time import monotonic

SHORTEST_MS, LONGEST_MS = 40, 400
HALF_LIFE_SECONDS = 5.0


class Lead:
    """As short as the recent turns allow, since a run that is claimed can no longer be cancelled."""

    def __init__(self) -> None:
        self._slowest_seconds = 0.0
        self._noted_at = monotonic()

    @property
    def milliseconds(self) -> int:
        # A run may just miss one turn, and then needs the whole of the next.
        return min(max(int(2000 * self._slowest()), SHORTEST_MS), LONGEST_MS)

    def note_turn(self, seconds: float) -> None:
        self._slowest_seconds = min(max(seconds, self._slowest()), LONGEST_MS / 1000)
        self._noted_at = monotonic()

    def _slowest(self) -> float:
        return float(self._slowest_seconds * 0.5 ** ((monotonic() - self._noted_at) / HALF_LIFE_SECONDS))
