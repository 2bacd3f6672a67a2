import math

import pytest

from duebell.worker.claiming import TURN_SIZE, share_of
from duebell.worker.turn_size import FIRST_SIZE, MEMORY_SECONDS, TurnSize

NEVER = -math.inf


@pytest.fixture
def timer(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("duebell.worker.turn_size.monotonic", lambda: now[0])
    return now


def take_full_turns(turn_size, count, client_wrote_at):
    """With a quiet project's turn after each."""
    sizes = []
    for _ in range(count):
        sizes.append(size := turn_size.occurrences(client_wrote_at))
        turn_size.note_turn(size, size)
        turn_size.note_turn(size, 1)
    return sizes


def test_turns_grow_while_any_project_is_busy_and_start_small_after_a_rest(timer):
    turn_size = TurnSize()

    assert take_full_turns(turn_size, 5, NEVER) == [FIRST_SIZE, 128, 256, TURN_SIZE, TURN_SIZE]
    timer[0] += MEMORY_SECONDS
    assert take_full_turns(turn_size, 2, NEVER) == [FIRST_SIZE, 128]


def test_turns_are_half_the_size_while_clients_write(timer):
    turn_size = TurnSize()

    assert take_full_turns(turn_size, 5, timer[0])[-1] == TURN_SIZE // 2
    assert take_full_turns(turn_size, 1, timer[0] - MEMORY_SECONDS) == [TURN_SIZE]


def test_a_busy_endpoint_is_not_held_to_the_share_of_a_quiet_one_and_takes_nothing_from_it():
    assert share_of(250, 2, own_answers=90, all_answers=100) == 225
    assert share_of(250, 2, own_answers=10, all_answers=100) == 125
    assert share_of(250, 1000, own_answers=0, all_answers=0) == 1
