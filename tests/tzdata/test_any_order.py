"""Upgrades and rollbacks at any moment around a run, mixed with edits, pauses and a held endpoint."""

from functools import cache
from itertools import count, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from duebell.definition.defaults import ONE_SHOT_DEFAULTS, REPEATING_DEFAULTS
from duebell.definition.reading import Definition
from duebell.rules.context import Context
from duebell.rules.occurrences.attempts import Reply
from duebell.rules.occurrences.dispatch import finish_attempt, start_attempt
from duebell.rules.schedules import controls, definitions
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.timing.instants import DAY, HOUR, MINUTE, parse_instant
from duebell.timing.recurrence import Cron, LocalAt
from duebell.timing.zones import Tzdata
from tests.support.tzdata_releases import CHANGES

load = cache(Tzdata.load)

# Days on which the two releases differ, most of them because only one changes the clocks.
DAYS = {
    "Asia/Almaty": ["2024-03-01", "2027-01-01"],
    "America/Asuncion": ["2027-03-28", "2027-10-03"],
    "Europe/Chisinau": ["2027-03-28", "2027-10-31"],
    "America/Vancouver": ["2026-11-01", "2027-01-01", "2027-03-14"],
    "Africa/Casablanca": ["2027-01-01", "2027-02-07"],
}
CASES = [(change, day) for change in CHANGES for day in DAYS[change["timeZone"]]]
WAITS = [5, 20, 35, 60]
QUIET = ["switch", "switch", "edit", "hold", *WAITS]


class Run:
    """One schedule under the rules alone, created at about 23:00 local time on the eve of a day."""

    def __init__(self, release, case, backwards, timing, policies):
        change, day = case
        self.zone, self.midnight = change["timeZone"], parse_instant(f"{day}T00:00Z", "")
        tzdata, self.other = (
            load(release(change[side])) for side in ("old", "new")[:: -1 if backwards else 1]
        )
        now, ids = tzdata.resolve(self.zone, self.midnight - 2 * HOUR) - MINUTE, count()
        self.context = Context(now, now, True, tzdata, lambda prefix: f"{prefix}_{next(ids)}", float, str, "")
        recurrence = (
            Cron(timing, self.zone) if isinstance(timing, str) else LocalAt(self.midnight + timing, self.zone)
        )
        self.definition = Definition(recurrence, "ep", policies)
        self.agenda = definitions.create("project", None, self.definition, False, self.context)
        self.is_held = False
        self.started = []

    def take(self, step):
        agenda, context = self.agenda, self.context
        if step == "switch":
            context.tzdata, self.other = self.other, context.tzdata
        elif step == "hold":
            self.is_held = not self.is_held
        bring_up_to_date(agenda, context)
        if step == "edit":
            self.definition = replace(self.definition, description=f"{self.definition.description}!")
            definitions.replace(agenda, self.definition, context)
        elif step == "pause" and agenda.schedule.status == "active":
            controls.pause(agenda, context)
        elif step == "resume" and agenda.schedule.status == "paused":
            controls.resume(agenda, context)
        self.wait(step * MINUTE if isinstance(step, int) else 0)

    def wait(self, duration):
        agenda, context = self.agenda, self.context
        until = context.now + duration
        while True:
            bring_up_to_date(agenda, context)
            for each in [] if self.is_held else agenda.in_states("due"):
                if start_attempt(agenda, each, context):
                    assert (
                        context.tzdata.resolve(self.zone, each.local_time) == each.planned_for <= context.now
                    )
                    self.started.append(each.local_time)
                    finish_attempt(agenda, each, Reply("succeeded"), context)
            if context.now == until:
                return
            wakes = [each.wake_at for each in agenda.occurrences if (each.wake_at or 0) > context.now]
            context.now = min([*wakes, until])

    def finish(self, steps, duration):
        for step in (*steps, "resume"):
            self.take(step)
        self.is_held = False
        self.wait(duration)


@settings(max_examples=200)
@given(
    case=st.sampled_from(CASES),
    backwards=st.booleans(),
    minutes=st.sampled_from(range(-90, 240, 30)),
    kind=st.sampled_from(["once", "skipAhead", "catchUp"]),
    spread=st.sampled_from([0, 1800]),
    lead=st.sampled_from(range(0, 150, 15)),
    steps=st.lists(st.sampled_from(QUIET), min_size=3, max_size=12),
)
def test_a_daily_or_single_run_happens_exactly_once(
    release, case, backwards, minutes, kind, spread, lead, steps
):
    policies = ONE_SHOT_DEFAULTS if kind == "once" else REPEATING_DEFAULTS._replace(lateness_policy=kind)
    timing = minutes * MINUTE if kind == "once" else f"{minutes % 60} {minutes // 60 % 24} * * *"
    run = Run(release, case, backwards, timing, policies._replace(spread_seconds=spread))

    run.finish([max(0, minutes + 120 - lead), *steps], 2 * DAY)

    days = [run.midnight + minutes * MINUTE + day * DAY for day in range(1 if kind == "once" else 4)]
    assert run.started == days[: max(2, len(run.started))]


@settings(max_examples=200)
@given(
    case=st.sampled_from(CASES),
    backwards=st.booleans(),
    cron=st.sampled_from(["*/15 * * * *", "0 * * * *", "30 0-3 * * *", "0 2 * * *"]),
    policy=st.sampled_from(["skipAhead", "catchUp"]),
    spread=st.sampled_from([0, 1800]),
    lead=st.sampled_from(range(0, 330, 15)),
    steps=st.lists(st.sampled_from([*QUIET, "pause", "resume"]), min_size=3, max_size=12),
)
def test_no_local_time_runs_twice_or_out_of_order(
    release, case, backwards, cron, policy, spread, lead, steps
):
    policies = REPEATING_DEFAULTS._replace(lateness_policy=policy, spread_seconds=spread)
    run = Run(release, case, backwards, cron, policies)

    run.finish([lead, *steps], 4 * HOUR)

    assert all(earlier < later for earlier, later in pairwise(run.started))
    assert len(run.agenda.in_states("planned")) == 1
