"""How many occurrences a turn may take on."""

import math
from time import monotonic

from duebell.worker.claiming import TURN_SIZE

FIRST_SIZE = 64
BUSY_FROM = FIRST_SIZE // 4
# A quiet project's turn between two of a busy one's says nothing about the busy one's backlog.
MEMORY_SECONDS = 2.0


class TurnSize:
    """It grows while turns are busy, so that none takes far longer than the lead allowed for."""

    def __init__(self) -> None:
        self._grown = FIRST_SIZE
        self._busy_at = -math.inf

    @property
    def occurrences(self) -> int:
        return self._grown if monotonic() - self._busy_at < MEMORY_SECONDS else FIRST_SIZE

    def note_turn(self, handled: int) -> None:
        if handled >= BUSY_FROM:
            self._grown, self._busy_at = min(2 * self.occurrences, TURN_SIZE), monotonic()
