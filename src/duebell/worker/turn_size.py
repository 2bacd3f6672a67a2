"""How many occurrences and projects a turn may take on."""

import math
from time import monotonic

from duebell.worker.claiming import OPENING_SHARE, TURN_SIZE
from duebell.worker.lead import LONGEST_MS

FIRST_SIZE = 64
BUSY_FROM = FIRST_SIZE // 4
# A quiet project's turn between two of a busy one's says nothing about the busy one's backlog.
MEMORY_SECONDS = 2.0
# A client's write may have to wait for a whole turn.
SIZE_BESIDE_WRITES = TURN_SIZE // 2
FEWEST_PROJECTS, MOST_PROJECTS = 4, 250


class TurnSize:
    """It grows while turns are busy, so that none takes far longer than the lead allowed for."""

    def __init__(self) -> None:
        self._grown = FIRST_SIZE
        self._busy_at = -math.inf

    def occurrences(self, client_wrote_at: float) -> int:
        now = monotonic()
        most = SIZE_BESIDE_WRITES if now - client_wrote_at < MEMORY_SECONDS else TURN_SIZE
        return min(self._grown, most) if now - self._busy_at < MEMORY_SECONDS else FIRST_SIZE

    def note_turn(self, size: int, handled: int, lead_ms: int) -> None:
        if handled >= BUSY_FROM:
            # With a distant database a small turn takes as long as a full one, and the lead cannot grow.
            self._grown = TURN_SIZE if lead_ms >= LONGEST_MS else 2 * size
            self._busy_at = monotonic()


def next_most_projects(most: int, held: int, passed_over: int, done: int, size: int) -> int:
    """Just enough to fill a turn, which leaves the rest to the other nodes.

    The last turn could hold `most` projects and take on `size` occurrences.
    """
    if passed_over and not held:
        # Other nodes hold them all. Taking all in turn would leave one node at work at a time.
        return min(most, max(FEWEST_PROJECTS, passed_over // 3))
    if done >= max(size * 0.8, 2 * held):
        # Halving would leave the next turn half empty while its endpoints are only opening.
        return max(FEWEST_PROJECTS, min(held * 3 // 4, TURN_SIZE // OPENING_SHARE))
    return min(MOST_PROJECTS, 2 * most) if held == most else most
