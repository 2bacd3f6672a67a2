"""Random histories of one schedule, run on the pure rules and checked after every step."""

from contextlib import suppress
from functools import cache
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from duebell.definition.reading import read_definition
from duebell.rules.context import Context
from duebell.rules.occurrences.attempts import Reply
from duebell.rules.occurrences.dispatch import finish_attempt, start_attempt, take_back_attempt
from duebell.rules.occurrences.occurrence import RUNNING, UNSETTLED, WAITING
from duebell.rules.occurrences.overlap import overlap_applies
from duebell.rules.refusals import Refusal
from duebell.rules.schedules import controls, definitions
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.timing.instants import MINUTE, format_instant, parse_instant
from duebell.timing.zones import Tzdata

# London's clocks go back half an hour later.
START = parse_instant("2027-10-31T00:30:00Z", "start")
TIMINGS = [
    {"cron": "*/10 * * * *", "timeZone": "Europe/London"},
    {"cron": "*/15 * * * *", "maxOccurrences": 4},
    {"everySeconds": 600},
    {"delaySeconds": 0},
    {"delaySeconds": 600},
    {"at": format_instant(START + 20 * MINUTE)},
]
DETAILS = st.fixed_dictionaries(
    {
        "endpoint": st.just("ep_1"),
        "data": st.integers(0, 2),
        "spreadSeconds": st.sampled_from([0, 0, 900]),
        "lateness": st.sampled_from([{}, {"policy": "catchUp"}, {"maxStalenessSeconds": 300}]),
        "delivery": st.sampled_from(
            [{}, {"maxDurationSeconds": 60}, {"maxDurationSeconds": 60, "onOverlap": "queue"}]
        ),
        "retry": st.just({"maxAttempts": 3, "initialDelaySeconds": 240}),
    }
)
REPLIES = [Reply("succeeded", 200), Reply("failed", 500), Reply("failed", 410), Reply("ambiguous"), None]
pinned_zones = cache(Tzdata.load)


class OneSchedule(RuleBasedStateMachine):
    @initialize(timing=st.sampled_from(TIMINGS), details=DETAILS)
    def create(self, timing, details):
        numbers = count(START << 56)
        self.context = Context(
            START,
            START,
            True,
            pinned_zones(),
            lambda kind: f"{kind}_{next(numbers):026x}",
            lambda: 0.5,
            str,
            "",
        )
        self.agenda = definitions.create("project", "key", self._read(timing | details), False, self.context)
        self.started = {}  # each planned time that has had an attempt, with its occurrence's id
        self.final = {}

    @rule(timing=st.sampled_from(TIMINGS), details=DETAILS)
    def replace(self, timing, details):
        definition, requested = self._read(timing | details), self._waiting_requests()
        definitions.replace(self.agenda, definition, self.context)
        assert not definitions.replace(self.agenda, definition, self.context), "a repeat changed it"
        assert self._waiting_requests() == requested

    @rule(control=st.sampled_from([controls.pause, controls.resume, controls.cancel, controls.trigger]))
    def control(self, control):
        requested = self._waiting_requests()
        with suppress(Refusal):
            control(self.agenda, self.context)
        assert control is controls.cancel or self._waiting_requests() >= requested

    @rule(minutes=st.sampled_from([1, 5, 10, 25, 3000]))
    def let_time_pass(self, minutes):
        self.context.now += minutes * MINUTE
        bring_up_to_date(self.agenda, self.context)

    @rule()
    def start_what_is_ready(self):
        agenda, now = self.agenda, self.context.now
        for each in agenda.in_states(*WAITING):
            if each.state not in WAITING or each.wake_at is None or each.wake_at > now:
                continue
            is_first, others = each.state == "due", agenda.in_states(*RUNNING)
            if start_attempt(agenda, each, self.context):
                assert each.due_at <= now and agenda.schedule.status != "cancelled"
                if is_first and overlap_applies(agenda.settings, agenda.schedule.kind != "at"):
                    assert not others, "two runs overlap"
                if each.origin == "schedule":
                    assert self.started.setdefault(each.planned_for, each.id) == each.id, "a time ran twice"

    @rule(reply=st.sampled_from(REPLIES))
    def end_the_open_attempts(self, reply):
        for each in self.agenda.in_states("dispatching"):
            if reply is None:
                take_back_attempt(self.agenda, each, self.context)
            else:
                finish_attempt(self.agenda, each, reply, self.context)

    @invariant()
    def occurrences_are_sound(self):
        occurrences = self.agenda.occurrences
        assert len({each.id for each in occurrences}) == len(occurrences)
        for each in occurrences:
            assert (each.settled_at is None) == (each.state in UNSETTLED)
            assert each.attempt_count <= 3
            if each.settled_at is not None or each.id in self.final:
                assert self.final.setdefault(each.id, each.state) == each.state, "a final state changed"

    @invariant()
    def the_plan_fits_the_status(self):
        agenda, schedule = self.agenda, self.agenda.schedule
        planned, unsettled = agenda.in_states("planned"), agenda.in_states(*UNSETTLED)
        assert all(each.due_at > self.context.now for each in planned)
        assert len([each for each in agenda.in_states("due") if each.origin == "schedule"]) <= 1
        if schedule.status == "active":
            is_endless = schedule.kind != "at" and not schedule.has_end
            assert unsettled and len(planned) in ((1,) if is_endless else (0, 1))
        else:
            assert not planned
        assert not (schedule.status == "cancelled" and agenda.in_states(*WAITING))
        assert not (schedule.status == "completed" and unsettled)

    @invariant()
    def nothing_is_stranded(self):
        """A run that is queued for overlap has another that will release it."""
        due = self.agenda.in_states("due")
        assert not due or self.agenda.in_states(*RUNNING) or any(each.wake_at is not None for each in due)

    def _read(self, body):
        return read_definition(body, self.context.now, self.context.tzdata)

    def _waiting_requests(self):
        return {each.id for each in self.agenda.in_states("due") if each.origin != "schedule"}


TestOneSchedule = OneSchedule.TestCase
TestOneSchedule.settings = settings(max_examples=250, stateful_step_count=40)
