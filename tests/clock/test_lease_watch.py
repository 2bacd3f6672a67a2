"""When a node takes another's lease to have ended."""

import pytest
from msgspec.structs import replace

from duebell.rules.occurrences.attempts import Lease
from duebell.timing.instants import HOUR, SECOND
from duebell.worker.lease_watch import LeaseWatch

NOW = 1_800_000_000_000
LEASE = Lease("att_1", "prj_1", "occ_1", "sch_1", "ep_1", NOW - 4 * SECOND, NOW + 8 * SECOND)


@pytest.fixture
def watch():
    watch = LeaseWatch()
    watch.note([LEASE], NOW, timer=100)
    return watch


def test_a_lease_ends_when_its_rest_has_passed(watch):
    assert not watch.has_ended(LEASE, 107.9)
    assert watch.has_ended(LEASE, 108)


@pytest.mark.parametrize("real_now", [None, NOW - HOUR, NOW + HOUR])
def test_no_later_step_of_the_clock_moves_its_end(watch, real_now):
    watch.note([LEASE], real_now, timer=107)
    assert watch.first_end == 108


@pytest.mark.parametrize(
    ("real_now", "seconds"),
    [(None, 12), (NOW - HOUR, 12), (NOW + HOUR, 3)],
    ids=["just after a step", "from before a step back", "long expired"],
)
def test_one_that_the_clock_cannot_vouch_for_is_given_time_to_be_renewed(real_now, seconds):
    watch = LeaseWatch()
    watch.note([LEASE], real_now, timer=100)
    assert watch.first_end == 100 + seconds


def test_a_renewal_starts_it_afresh(watch):
    renewed = replace(LEASE, expires_at=NOW + 14 * SECOND)
    watch.note([renewed], NOW + 7 * SECOND, timer=107)
    assert watch.first_end == 114


@pytest.mark.parametrize(("over_at", "end"), [(101, 108), (120, 123)])
def test_an_outage_leaves_its_node_time_to_report(watch, over_at, end):
    watch.note_end_of_outage(over_at)
    watch.note([LEASE], NOW + (over_at - 100) * SECOND, over_at)
    assert watch.first_end == end


def test_one_that_is_put_off_stays_so(watch):
    watch.put_off(LEASE, 170)
    watch.note([LEASE], NOW + 20 * SECOND, timer=120)
    assert watch.first_end == 170
