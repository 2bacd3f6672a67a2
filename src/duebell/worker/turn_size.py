"""How many occurrences a turn may take on."""

import math
from time import monotonic

from duebell.worker.claiming import TURN_SIZE

FIRST_SIZE = 64
BUSY_FROM = FIRST_SIZE // 4
# A quiet project's turn between two of a busy one's says nothing about the busy one's backlog.
MEMORY_SECONDS = 2.0
# A client's write may have to wait for a whole turn.
SIZE_BESIDE_WRITES = TURN_SIZE // 2


class TurnSize:
    """It grows while turns are busy, so that none takes far longer than the lead allowed for."""

    def __init__(self) -> None:
        self._grown = FIRST_SIZE
        self._busy_at = -math.inf

    def occurrences(self, client_wrote_at: float) -> int:
        now = monotonic()
        most = SIZE_BESIDE_WRITES if now - client_wrote_at < MEMORY_SECONDS else TURN_SIZE
        return min(self._grown, most) if now - self._busy_at < MEMORY_SECONDS else FIRST_SIZE

    def note_turn(self, size: int, handled: int) -> None:
        if handled >= BUSY_FROM:
            self._grown, self._busy_at = 2 * size, monotonic()
