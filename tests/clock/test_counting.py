"""Which time a node goes by, whatever the database's clock reads."""

import pytest

from duebell.rules.clock.counting import Reading, count_on
from duebell.rules.clock.plans import forgotten_spans
from duebell.rules.clock.record import ClockRecord, note
from duebell.timing.instants import DAY, HOUR, MINUTE, SECOND

START = 1_800_000_000_000
YEAR = 365 * DAY


class Installation:
    """Named nodes that share a clock and its record."""

    def __init__(self) -> None:
        self.elapsed = self.offset = 0
        self.record = ClockRecord()
        self.counts = {}
        self.read()

    def read(self, node="first"):
        reading = Reading(START + self.elapsed + self.offset, self.record, self.elapsed, self.elapsed)
        count = self.counts[node] = count_on(self.counts.get(node), reading)
        if self.record.is_behind(count.now, count.leap, count.step_back):
            self.record = note(self.record, count.now, count.leap, count.step_back)
        return count

    def error(self, node="first") -> int:
        """How far the node is from the true time."""
        return self.read(node).now - START - self.elapsed

    def run(self, milliseconds: int) -> None:
        end = self.elapsed + milliseconds
        while self.elapsed < end:
            self.elapsed = min(end, self.elapsed + 30 * MINUTE)
            self.read()


@pytest.fixture
def nodes():
    return Installation()


@pytest.mark.parametrize("offset", [SECOND, HOUR, -SECOND, -YEAR])
def test_any_step_but_a_leap_is_believed_at_once(nodes, offset):
    nodes.offset = offset

    assert nodes.error() == offset


@pytest.mark.parametrize("offset", [HOUR + 1, YEAR])
def test_a_leap_is_believed_after_ten_minutes_and_stops_pruning_for_a_day_more(nodes, offset):
    assert nodes.read().allows_pruning
    nodes.offset = offset
    assert not nodes.read().allows_pruning

    nodes.run(10 * MINUTE - 1)
    assert nodes.error() == nodes.error("started meanwhile") == 0
    nodes.run(1)
    assert nodes.error() == nodes.error("started meanwhile") == offset

    nodes.run(DAY - 1)
    assert not nodes.read().allows_pruning
    nodes.run(1)
    assert nodes.read().allows_pruning


def test_a_leap_that_ends_in_time_leaves_nothing_to_repair(nodes):
    nodes.offset = YEAR
    nodes.read()
    nodes.run(9 * MINUTE)
    nodes.offset = 0

    assert nodes.error() == 0
    assert nodes.record.step_back is None
    assert nodes.read().allows_pruning


def test_a_second_leap_starts_the_ten_minutes_again(nodes):
    for nodes.offset in (DAY, YEAR):
        nodes.read()
        nodes.run(9 * MINUTE)

    assert nodes.error() == 0


@pytest.mark.parametrize(("outage", "prunes"), [(12 * HOUR, True), (YEAR, False)])
def test_a_node_that_starts_after_a_gap_takes_it_for_an_outage(nodes, outage, prunes):
    nodes.offset = outage

    assert not nodes.read("restarted").allows_pruning  # the gap is not noted yet
    assert nodes.error("restarted") == outage
    assert nodes.read("restarted").allows_pruning == prunes


def test_a_node_whose_machine_stood_still_believes_the_time_that_others_lived_through(nodes):
    nodes.read("frozen")
    nodes.run(DAY)

    reading = Reading(START + DAY, nodes.record, SECOND, SECOND)

    assert count_on(nodes.counts["frozen"], reading).now == START + DAY


def test_a_step_back_is_noted_once_and_ids_run_on(nodes):
    nodes.read("second")
    nodes.offset = -HOUR

    id_times = [nodes.read(node).id_time for node in ("first", "second", "started later", "first")]

    assert nodes.record.step_back.size == HOUR
    assert id_times == [START] * 4


def test_the_return_from_a_mistaken_step_back_is_no_leap(nodes):
    nodes.offset = -YEAR
    nodes.read()
    nodes.run(MINUTE)
    nodes.offset = 0

    assert nodes.error() == 0
    assert nodes.record.step_back is None


def test_times_whose_history_may_be_pruned_count_as_run_unless_no_node_lived_through_them():
    assert forgotten_spans(10, 100, []) == [(10, 100)]
    assert forgotten_spans(10, 100, [(5, 60)]) == [(60, 100)]
    assert forgotten_spans(10, 5, [(20, 60)]) == []
