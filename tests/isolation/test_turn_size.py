from duebell.worker.claiming import TURN_SIZE
from duebell.worker.turn_size import FIRST_SIZE, MEMORY_SECONDS, TurnSize


def test_a_quiet_projects_turn_does_not_shrink_a_busy_ones_next(monkeypatch):
    now = 100.0
    monkeypatch.setattr("duebell.worker.turn_size.monotonic", lambda: now)
    size, sizes = TurnSize(), []

    for _ in range(4):
        sizes.append(size.occurrences)
        size.note_turn(size.occurrences)
        size.note_turn(1)
    assert sizes == [FIRST_SIZE, 2 * FIRST_SIZE, 4 * FIRST_SIZE, TURN_SIZE]

    now += MEMORY_SECONDS
    assert size.occurrences == FIRST_SIZE
    size.note_turn(FIRST_SIZE)
    assert size.occurrences == 2 * FIRST_SIZE
