import math

import pytest

from duebell.worker.claiming import TURN_SIZE, share_of
from duebell.worker.lead import LONGEST_MS, SHORTEST_MS
from duebell.worker.turn_size import FIRST_SIZE, MEMORY_SECONDS, TurnSize, next_most_projects

NEVER = -math.inf


@pytest.fixture
def timer(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("duebell.worker.turn_size.monotonic", lambda: now[0])
    return now


def take_full_turns(turn_size, count, client_wrote_at, lead_ms=SHORTEST_MS):
    """With a quiet project's turn after each."""
    sizes = []
    for _ in range(count):
        sizes.append(size := turn_size.occurrences(client_wrote_at))
        turn_size.note_turn(size, size, lead_ms)
        turn_size.note_turn(size, 1, lead_ms)
    return sizes


def test_turns_grow_while_any_project_is_busy_and_start_small_after_a_rest(timer):
    turn_size = TurnSize()

    assert take_full_turns(turn_size, 5, NEVER) == [FIRST_SIZE, 128, 256, TURN_SIZE, TURN_SIZE]
    timer[0] += MEMORY_SECONDS
    assert take_full_turns(turn_size, 2, NEVER) == [FIRST_SIZE, 128]


def test_turns_that_are_slow_even_when_small_grow_at_once(timer):
    assert take_full_turns(TurnSize(), 2, NEVER, LONGEST_MS) == [FIRST_SIZE, TURN_SIZE]


def test_turns_are_half_the_size_while_clients_write(timer):
    turn_size = TurnSize()

    assert take_full_turns(turn_size, 5, timer[0])[-1] == TURN_SIZE // 2
    assert take_full_turns(turn_size, 1, timer[0] - MEMORY_SECONDS) == [TURN_SIZE]


def projects_held(busy, calls_each):
    """In the first turns of a node that is alone."""
    most, counts = 250, []
    for _ in range(6):
        counts.append(held := min(most, busy))
        most = next_most_projects(most, held, 0, min(held * calls_each, TURN_SIZE), TURN_SIZE)
    return counts


def test_a_turn_holds_about_as_many_projects_as_fill_it():
    assert projects_held(30, calls_each=500) == [30, 10, 7, 5, 4, 4]
    assert projects_held(30, calls_each=50) == [30, 10, 7, 14, 10, 7]
    assert projects_held(1000, calls_each=1) == [250] * 6


def test_a_node_that_finds_every_project_taken_asks_for_a_third_of_them():
    assert next_most_projects(250, held=0, passed_over=30, done=0, size=FIRST_SIZE) == 10


def test_a_busy_endpoint_is_not_held_to_the_share_of_a_quiet_one_and_takes_nothing_from_it():
    assert share_of(250, 2, own_answers=90, all_answers=100) == 225
    assert share_of(250, 2, own_answers=10, all_answers=100) == 125
    assert share_of(250, 1000, own_answers=0, all_answers=0) == 1
