"""Why a schedule did or did not run at one time, from its occurrences and the timing that it then had."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from duebell.definition.stored import read_settings
from duebell.rules.calendars import StoredCalendar, calendar_id, in_words
from duebell.rules.context import Context
from duebell.rules.events import Event, EventType
from duebell.rules.occurrences.causes import HOLDS, Cause, cause_of, most_telling, was_withdrawn_early
from duebell.rules.occurrences.occurrence import Occurrence, Reason
from duebell.rules.schedules.history import as_it_was, stop_of
from duebell.rules.schedules.missed import MOST_COUNTED
from duebell.rules.schedules.plan import Plan, timetable_of
from duebell.rules.schedules.planning import UNCOMPUTABLE
from duebell.rules.schedules.schedule import Schedule, Status
from duebell.rules.schedules.skips import is_skipped
from duebell.service.answers import views
from duebell.service.answers.documents import EventDocument, OccurrenceDocument, Timestamp
from duebell.service.answers.occurrences import occurrence_view
from duebell.service.requests.caller import Caller
from duebell.service.requests.paging import QueryInstant
from duebell.service.requests.validation import Input, read_instant
from duebell.service.schedules.schedules import require_schedule
from duebell.store.listings.events import event_page, first_change_from, last_change_before
from duebell.store.listings.occurrences import OccurrenceFilter, newest_in_each_state, occurrence_page
from duebell.store.queries import retention
from duebell.store.rows.records import EVENTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import DAY, MINUTE, SECOND, Instant, format_instant
from duebell.timing.timetable import Time, Timetable

_PAGE = 200
_MOST_PAGES = 25  # of triggers, replays and withdrawn plans, on the way back to the last time that came
_STOPS: dict[Status, tuple[Cause, EventType]] = {
    "paused": ("paused", "schedule.paused"),
    "cancelled": ("cancelled", "schedule.cancelled"),
    "disabled_invalid": ("disabled", "schedule.disabled_invalid"),
}
_CAUSING: dict[Reason | None, EventType] = {
    "skipped": "schedule.skipped",
    "replaced": "schedule.replaced",
    "moved": "schedule.replaced",
    "paused": "schedule.paused",
    "cancelled": "schedule.cancelled",
    "disabled": "schedule.disabled_invalid",
}


class ExplainQuery(Input):
    model_config = ConfigDict(strict=False)

    at: QueryInstant = Field(description="A whole minute or second also finds a time within it.")


class Explanation(TypedDict):
    code: Cause
    detail: str
    plannedFor: Annotated[Timestamp, Field(description="The time that is explained.")]
    occurrence: OccurrenceDocument | None
    event: EventDocument | None


async def explain(caller: Caller, ref: str, request: ExplainQuery) -> Explanation:
    caller.require("schedules:read")
    at = read_instant(request.at, "at") or 0
    return await caller.rehearse(
        lambda transaction: _Inquiry(
            transaction, require_schedule(transaction.connection, caller, ref), at
        ).answer()
    )


class _Inquiry:
    def __init__(self, transaction: Transaction, schedule: Schedule, at: Instant) -> None:
        self._transaction = transaction
        self._connection = transaction.connection
        self._now = transaction.context.now
        self._schedule = schedule
        self._at = at
        self._window_end = at + (MINUTE if at % MINUTE == 0 else SECOND if at % SECOND == 0 else 1) - 1
        change = first_change_from(self._connection, schedule.id, at)
        self._then = as_it_was(schedule, change) if change else schedule

    def answer(self) -> Explanation:
        """About the instant itself if that is a time, or else about the first time or run in its window."""
        if occurrence := self._telling(self._at):
            return self._about(occurrence)
        time = self._time_meant()
        if time is not None and time != self._at:
            return _Inquiry(self._transaction, self._schedule, time)._answer_exactly()
        if time is None and (occurrence := self._telling(self._window_end)):
            return self._about(occurrence)
        return self._from_timing()

    def _answer_exactly(self) -> Explanation:
        occurrence = self._telling(self._at)
        return self._about(occurrence) if occurrence else self._from_timing()

    def _time_meant(self) -> Instant | None:
        """A spread run is also known by when it is due, which is what `nextRunAt` shows."""
        if self._then is None:
            return None
        with suppress(*UNCOMPUTABLE):
            time = self._timetable(self._then).first_after(self._at - 1)
            if time and time.at <= self._window_end:
                return time.at
            plan = Plan(self._then, self._context(self._then))
            if (time := plan.last_come(self._window_end)) and plan.due_at(time) >= self._at:
                return time.at
        return None

    def _telling(self, through: Instant) -> Occurrence | None:
        # Each state by itself, so that no number of failed replays hides a success.
        found = most_telling(newest_in_each_state(self._connection, self._schedule.id, self._at, through))
        is_to_be_skipped = (
            found and found.state == "planned" and is_skipped(self._schedule, found.planned_for)
        )
        return None if is_to_be_skipped else found

    def _from_timing(self) -> Explanation:
        then = self._then
        if self._at < self._now - retention.in_force(self._connection).keep_ms:
            # A stop is known to have lasted from its start, whatever events have been pruned.
            stopped = then and (stop := stop_of(then)) and stop.at <= self._at and self._stopped(then)
            return stopped or self._say("older_than_retention", "History is no longer kept for that time.")
        if then is None:
            return self._say("unknown", "It had no run then, and its timing at that time was not recorded.")
        try:
            return self._without_occurrence(then)
        except UNCOMPUTABLE:
            return self._stopped(then) or self._say("unknown", "Its timing at that time cannot be computed.")

    def _without_occurrence(self, then: Schedule) -> Explanation:
        at, settings, timetable = self._at, read_settings(then.settings), self._timetable(then)
        time = timetable.first_after(at - 1)
        if time is None or time.at != at:
            return self._not_a_time(then, timetable)
        if at <= then.created_at and then.kind != "at":
            return self._before_creation()
        if settings.expires_at is not None and at > settings.expires_at:
            return self._say("expired", f"The schedule expired at {format_instant(settings.expires_at)}.")
        if settings.ends_at is not None and at > settings.ends_at:
            return self._say(
                "out_of_bounds", f"That is after its endsAt, {format_instant(settings.ends_at)}."
            )
        if stopped := self._stopped(then):
            return stopped
        earlier = self._earlier_times()
        for each in earlier:
            reached_at = each.settled_at if each.reason == "expired" else each.missed_through
            if reached_at is not None and reached_at >= at:
                ended = format_instant(reached_at)
                detail = f"It was passed over in an outage: no worker reached the schedule until {ended}."
                return self._say("passed_over", detail, each)
        if self._is_past_the_count(then, timetable):
            return self._say(
                "out_of_bounds", f"Its maxOccurrences, {settings.max_occurrences}, is used up by then."
            )
        if is_skipped(self._schedule, at):
            return self._say(
                "skipped_on_request", "It is to be skipped on request.", event=self._skip_event()
            )
        started = (each for each in earlier if each.attempt_count or each.reason == "skipped")
        if same := next((each for each in started if self._stands_for(each, time, then)), None):
            return self._say(
                "already_ran", f"That run had its turn at {format_instant(same.planned_for)}.", same
            )
        if at > self._now:
            return self._say("planned", "It is still to come.")
        if any(each.state == "planned" for each in earlier):
            return self._say("waiting", f"The schedule is held up by {HOLDS['server']}.")
        return self._say("unknown", "It was a time of the schedule, and nothing records what became of it.")

    def _not_a_time(self, then: Schedule, timetable: Timetable) -> Explanation:
        at, starts_at = self._at, read_settings(then.settings).starts_at
        if at < then.created_at:
            return self._before_creation()
        if closed := timetable.closed_match_at(at):
            name = f" ({closed.holiday})" if closed.holiday else ""
            fate = f"moved to {format_instant(closed.time.at)}" if closed.time else "was dropped"
            return self._say(
                "closed_date", f"Its calendar is closed on {closed.date}{name}, so the run {fate}."
            )
        if starts_at is not None and at < starts_at:
            return self._say("out_of_bounds", f"That is before its startsAt, {format_instant(starts_at)}.")
        timing = in_words(then.recurrence, read_settings(then.settings))
        change = last_change_before(self._connection, then.id, at)
        event = views.event_view(change) if change and change.type == "schedule.replaced" else None
        return self._say(
            "not_a_time",
            f"That is not a time of revision {then.revision}, in force then: {timing}.",
            event=event,
        )

    def _before_creation(self) -> Explanation:
        made = format_instant(self._schedule.created_at)
        return self._say("before_creation", f"The schedule was made at {made}.")

    def _stopped(self, then: Schedule) -> Explanation | None:
        if then.status not in _STOPS or self._at >= (then.paused_until or math.inf):
            return None
        cause, type = _STOPS[then.status]
        if (stop := stop_of(then)) is None:
            return self._say(cause, f"The schedule was {cause}.")
        # The event may have been pruned, and the schedule keeps who and when.
        event = EVENTS.by_id(self._connection, stop.event_id) or Event(
            stop.event_id, then.project_id, type, then.id, stop.at, "{}", stop.actor
        )
        view = views.event_view(event)
        return self._say(
            cause, f"The schedule was {cause} at {format_instant(stop.at)}{_by(view)}.", event=view
        )

    def _about(self, occurrence: Occurrence) -> Explanation:
        view = occurrence_view(self._transaction, occurrence)
        cause, detail = cause_of(occurrence, view["heldBy"], self._now)
        event = None
        if occurrence.reason == "skipped":
            event = self._skip_event()
        elif occurrence.settled_at is not None and (type := _CAUSING.get(occurrence.reason)):
            change = last_change_before(self._connection, self._schedule.id, occurrence.settled_at + 1)
            event = views.event_view(change) if change and change.type == type else None
        if event and (by := _by(event)):
            detail += f" That was done at {event['createdAt']}{by}."
        planned_for = format_instant(occurrence.planned_for)
        return {
            "code": cause,
            "detail": detail,
            "plannedFor": planned_for,
            "occurrence": view,
            "event": event,
        }

    def _is_past_the_count(self, then: Schedule, timetable: Timetable) -> bool:
        limit = read_settings(then.settings).max_occurrences
        if limit is None or self._at <= self._now:
            return limit is not None and then.times_due >= limit
        after, left = self._now, limit - then.times_due
        while 0 < left <= MOST_COUNTED and (time := timetable.first_after(after)) and time.at < self._at:
            after, left = time.at, left - 1
        return left <= 0

    def _stands_for(self, started: Occurrence, time: Time, then: Schedule) -> bool:
        """Whether an earlier run has used this time up: by oncePerDay, a calendar or new zone rules."""
        if started.local_time is None or time.local is None or then.time_zone is None:
            return False
        if read_settings(then.settings).once_per_day and started.local_time // DAY >= time.local // DAY:
            return True
        if time.match is not None:
            return (started.match or started.local_time) >= time.match
        return self._transaction.context.tzdata.resolve(then.time_zone, started.local_time) == time.at

    def _timetable(self, then: Schedule) -> Timetable:
        return timetable_of(then, self._context(then))

    def _context(self, then: Schedule) -> Context:
        """With its calendar as that was."""
        context = self._transaction.context
        name = read_settings(then.settings).calendar
        change = name and first_change_from(self._connection, calendar_id(then.project_id, name), self._at)
        if name and change and change.earlier:
            earlier = StoredCalendar("", then.project_id, name, "", change.earlier, 0, 0)
            return replace(context, calendar=lambda project_id, name: earlier)
        return context

    def _earlier_times(self) -> list[Occurrence]:
        """Newest first, back to one that came."""
        times: list[Occurrence] = []
        wanted = OccurrenceFilter(self._schedule.project_id, (), self._schedule.id, latest=self._at - 1)
        after = None
        for _ in range(_MOST_PAGES):
            page = occurrence_page(self._connection, wanted, after, _PAGE).records
            times += (each for each in page if each.origin == "schedule" and not was_withdrawn_early(each))
            if times or len(page) < _PAGE:
                break
            after = page[-1].planned_for, page[-1].id
        return times

    def _skip_event(self) -> EventDocument | None:
        schedule = self._schedule
        found = event_page(
            self._connection, schedule.project_id, ["schedule.skipped"], schedule.id, None, _PAGE
        )
        events = map(views.event_view, found)
        return next(
            (each for each in events if each["data"].get("plannedFor") == format_instant(self._at)), None
        )

    def _say(
        self,
        code: Cause,
        detail: str,
        occurrence: Occurrence | None = None,
        event: EventDocument | None = None,
    ) -> Explanation:
        view = occurrence_view(self._transaction, occurrence) if occurrence else None
        return {
            "code": code,
            "detail": detail,
            "plannedFor": format_instant(self._at),
            "occurrence": view,
            "event": event,
        }


def _by(event: EventDocument) -> str:
    actor = event["actor"]
    if actor is None or actor["type"] == "system":
        return ""
    place = ", in the dashboard" if actor["type"] == "dashboard" else ""
    return f" by the key {actor['name'] or actor['id']}{place}"
