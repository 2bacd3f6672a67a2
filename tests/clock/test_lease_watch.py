"""When a node takes another's lease to have ended."""

import pytest
from msgspec.structs import replace

from duebell.rules.clock.counting import Reading, count_on
from duebell.rules.clock.record import ClockRecord
from duebell.rules.occurrences.attempts import Lease
from duebell.store.queries.leases import expiring_outside
from duebell.store.rows.records import LEASES
from duebell.timing.instants import HOUR, SECOND
from duebell.worker.lease_watch import LeaseWatch
from tests.support.marks import only_sqlite

NOW = 1_800_000_000_000
LEASE = Lease("att_1", "prj_1", "occ_1", "sch_1", "ep_1", NOW, NOW + 12 * SECOND)


class Node(LeaseWatch):
    count = None

    def look(self, second, *overdue, clock_off_by=0):
        timer = second * SECOND
        self.count = count_on(self.count, Reading(NOW + timer + clock_off_by, ClockRecord(), timer, timer))
        self.note(overdue, self.count, second)


@pytest.fixture
def node():
    node = Node()
    node.look(0)
    return node


@pytest.mark.parametrize("step", [0, -HOUR, HOUR])
def test_a_lease_ends_on_time_whatever_the_clock_then_does(node, step):
    node.look(4, LEASE)
    node.look(11, LEASE, clock_off_by=step)
    assert node.end_of(LEASE) == 12


def test_also_if_a_step_back_makes_it_look_fresh_meanwhile(node):
    node.look(4, LEASE)
    node.look(6, clock_off_by=-5 * SECOND)
    node.look(10, LEASE, clock_off_by=-5 * SECOND)
    assert node.end_of(LEASE) == 12


@pytest.mark.parametrize("step", [-HOUR, HOUR])
def test_a_step_leaves_a_living_node_a_whole_lease_to_renew(node, step):
    node.look(1, LEASE, clock_off_by=step)
    assert node.end_of(LEASE) == 13


def test_one_that_is_first_seen_long_expired_gets_time_to_be_renewed(node):
    node.look(3600, LEASE)
    assert node.end_of(LEASE) == 3603


def test_a_renewal_starts_it_afresh(node):
    renewed = replace(LEASE, expires_at=NOW + 18 * SECOND)
    node.look(4, LEASE)
    node.look(11, renewed)
    assert node.end_of(renewed) == 18


@pytest.mark.parametrize(("over_at", "end"), [(5, 12), (30, 33)])
def test_an_outage_leaves_its_node_time_to_report(node, over_at, end):
    node.look(4, LEASE)
    node.note_end_of_outage(over_at)
    node.look(over_at, LEASE)
    assert node.end_of(LEASE) == end


def test_one_that_is_put_off_stays_so(node):
    node.look(4, LEASE)
    node.put_off(LEASE, 72)
    node.look(20, LEASE)
    assert node.end_of(LEASE) == 72


@only_sqlite
def test_a_lease_with_a_damaged_expiry_hides_no_other(server):
    with server.node.database.backend.writing() as connection:
        LEASES.insert(connection, [LEASE, replace(LEASE, id="att_2")])
        connection.exec_driver_sql("UPDATE leases SET expires_at = 'soon' WHERE id = 'att_2'")
        found = expiring_outside(connection, NOW + HOUR, NOW + 2 * HOUR)
        connection.exec_driver_sql("DELETE FROM leases")
    assert [lease.id for lease in found] == ["att_1"]
