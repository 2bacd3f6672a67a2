"""An occurrence's id follows from the stored schedule and the time."""

import re

from hypothesis import given
from hypothesis import strategies as st

from duebell.rules.occurrences.ids import planned_id, requested_id
from duebell.rules.schedules.schedule import Schedule
from duebell.timing.instants import LAST_INSTANT
from duebell.timing.timetable import Time

NINE = 1_798_794_000_000  # 2027-01-01T09:00:00Z
SCHEDULE_ID = "sch_01a2ce0e6c00" + "0123456789abcd"
instants = st.integers(1, LAST_INSTANT)


def id_of(at, schedule_id=SCHEDULE_ID, local=None, **stored) -> str:
    return planned_id(Schedule(schedule_id, "default", None, "active", 0, 0, **stored), Time(at, local))


def test_ids_stay_the_same_from_release_to_release():
    """A backup may be restored under a later release than the one that made its calls."""
    assert id_of(NINE) == "occ_1kb87kdk000q5jgedg05jojaud"
    assert id_of(NINE, plan_count=2, planned_through=NINE) == "occ_1kb87kdk002ge8bs856ff29n34"


def test_a_time_planned_for_the_first_time_has_one_id_whatever_was_edited_before():
    assert id_of(NINE) == id_of(NINE, plan_count=7, revision=5, planned_through=NINE - 1)


def test_schedules_made_in_one_millisecond_have_their_own_ids():
    others = [f"{SCHEDULE_ID[:-4]}{number:04x}" for number in range(1000)]

    assert len({id_of(NINE, each) for each in others}) == 1000
    assert len({id_of(NINE, each, plan_count=2, planned_through=NINE) for each in others}) == 1000


def test_each_new_plan_of_a_time_gets_a_new_id_and_a_replay_sorts_last():
    plans = [id_of(NINE), *(id_of(NINE, plan_count=count, planned_through=NINE) for count in range(2, 2000))]
    replays = [requested_id(NINE, f"occ_{SCHEDULE_ID[4:-1]}{digit}") for digit in "01"]

    assert len({*plans, *replays}) == len(plans) + 2
    assert sorted(plans[:1000] + replays) == plans[:1000] + replays
    assert max(plans) < replays[0]


def test_two_local_times_that_a_zone_change_puts_on_one_instant_have_their_own_ids():
    first, second = (id_of(NINE, local=local, planned_through=NINE) for local in (NINE, NINE + 3_600_000))

    assert first != second


@given(instants, instants)
def test_ids_have_one_form_and_sort_by_planned_time(one, other):
    earlier, later = requested_id(min(one, other) - 1, f"occ_{'f' * 26}"), id_of(max(one, other))

    assert earlier < later
    assert all(re.fullmatch("occ_[0-9a-v]{26}", each) for each in (earlier, later))
