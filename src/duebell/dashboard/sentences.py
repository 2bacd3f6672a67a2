"""Why each run ran, waited, failed or was skipped, in a sentence made from what was recorded."""

from http.client import responses
from typing import Literal, NamedTuple

from msgspec.structs import replace

from duebell.dashboard.clock import Clock, counted, roughly
from duebell.definition.settings import Settings
from duebell.definition.stored import read_settings
from duebell.rules.occurrences.attempts import GONE, Attempt
from duebell.rules.occurrences.causes import HOLDS, cause_of
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import Hold, Reason, State
from duebell.rules.occurrences.open_attempts import ACCEPTED
from duebell.rules.schedules.schedule import Schedule
from duebell.rules.schedules.skips import is_skipped
from duebell.service.answers.documents import EndpointDocument
from duebell.service.history.runs import Run
from duebell.timing.instants import SECOND

Tone = Literal["good", "bad", "warn", "busy", "idle"]


class Badge(NamedTuple):
    word: str
    tone: Tone


_STATES: dict[State, Badge] = {
    "planned": Badge("Planned", "idle"),
    "due": Badge("Waiting", "warn"),
    "dispatching": Badge("Calling", "busy"),
    "retry_wait": Badge("Retrying", "warn"),
    "succeeded": Badge("Succeeded", "good"),
    "terminal_failed": Badge("Failed", "bad"),
    "ambiguous": Badge("No answer", "bad"),
    "skipped_stale": Badge("Skipped", "warn"),
    "skipped_overlap": Badge("Skipped", "warn"),
    "cancelled": Badge("Cancelled", "idle"),
}
STATUSES = {
    "active": Badge("Active", "good"),
    "paused": Badge("Paused", "warn"),
    "cancelled": Badge("Cancelled", "idle"),
    "completed": Badge("Completed", "idle"),
    "disabled_invalid": Badge("Disabled", "bad"),
    "down": Badge("Down", "bad"),
}
_UNREPORTED = {
    "report_timeout": "The job reported no result within its time limit.",
    "heartbeat_lost": "The job sent no heartbeat in time, and reported no result.",
}
# Fewer failures in a row than this are everyday noise.
_FAILING_AFTER = 3


def state_badge(state: State, reason: Reason | None) -> Badge:
    if reason in ("replaced", "skipped"):
        return Badge(reason.capitalize(), "idle")
    return _STATES[state]


def run_badge(run: Run, clock: Clock) -> Badge:
    occurrence = run.occurrence
    if _is_to_be_skipped(run):
        return Badge("To skip", "idle")
    if occurrence.state == "planned" and occurrence.due_at < clock.now:
        return _STATES["due"]
    if accepted_at(run):
        return Badge("Running", "busy")
    if occurrence.state == "ambiguous" and _last_error(run) in _UNREPORTED:
        return Badge("No report", "bad")
    return state_badge(occurrence.state, occurrence.reason)


def accepted_at(run: Run) -> str | None:
    """Set while a job is under way, and is to report its result."""
    attempt = run.view["openAttempt"]
    return attempt["acceptedAt"] if attempt else None


def health_badge(endpoint: EndpointDocument) -> Badge:
    if endpoint["status"] == "down" and endpoint["mode"] == "pull":
        return Badge("No worker", "bad")
    if endpoint["status"] == "active":
        if endpoint["circuit"]["state"] == "recovering":
            return Badge("Recovering", "busy")
        if endpoint["circuit"]["consecutiveFailures"] >= _FAILING_AFTER:
            return Badge("Failing", "bad")
    return STATUSES[endpoint["status"]]


def name_of(schedule: Schedule) -> str:
    """Each alert is sent by a schedule that has no key."""
    settings = read_settings(schedule.settings)
    return schedule.key or (f"Alert to {settings.alert_name}" if settings.is_alert else schedule.id)


def explain_run(run: Run, clock: Clock) -> str:
    occurrence = run.occurrence
    sentences = [_what_happened(run, clock)]
    if occurrence.origin == "trigger":
        asked = "A backfill" if occurrence.is_backfill else "Run on request"
        other = f", for {clock.time(occurrence.planned_for)}" * (occurrence.planned_for != occurrence.due_at)
        sentences.insert(0, f"{asked}{other}.")
    elif occurrence.origin == "replay":
        sentences.insert(0, f"A replay of the run planned for {clock.time(occurrence.planned_for)}.")
    if (hold := run.view["heldBy"]) and occurrence.state != "skipped_overlap":
        is_waiting = occurrence.state in ("planned", "due", "retry_wait")
        sentences.append(f"It {'is' if is_waiting else 'was'} held up by {HOLDS[hold]}.")
    if occurrence.missed_through:
        count = occurrence.missed_count
        times = counted(count, "later time") if count else "the later times"
        sentences.append(f"An outage passed over {times}, up to {clock.time(occurrence.missed_through)}.")
    if occurrence.dismissed_at is not None:
        sentences.append(f"It was dismissed {clock.time(occurrence.dismissed_at)}.")
    return " ".join(filter(None, sentences))


def explain_attempt(attempt: Attempt) -> str:
    if attempt.error in _UNREPORTED:
        return _UNREPORTED[attempt.error]
    if _is_reported_success(attempt):
        return "The job reported that it succeeded."
    if attempt.response_status is None or attempt.error == "reported":
        return attempt.error_detail or "No answer came."
    phrase = responses.get(attempt.response_status, "")
    answered = f"The receiver answered {attempt.response_status} {phrase}".strip()
    if 300 <= attempt.response_status < 400:
        return f"{answered}, and redirects are not followed."
    return f"{answered}. {attempt.error_detail or '' if attempt.outcome == 'succeeded' else ''}".strip()


def explain_endpoint(endpoint: EndpointDocument, held_by: Hold | None, clock: Clock) -> str:
    """What keeps its calls from starting. `held_by` is that of the call which has waited longest."""
    circuit, risk = endpoint["circuit"], "Runs that become too late meanwhile are skipped, and then owed."
    if endpoint["paused"]:
        return f"The endpoint is paused, so calls wait until it is resumed. {risk}"
    if circuit["downSince"]:
        since = clock.time(circuit["downSince"])
        if endpoint["mode"] == "pull":
            return f"No worker has asked for the endpoint's calls, which began to wait {since}. {risk}"
        return f"The endpoint has been down since {since}, so calls wait until a probe succeeds. {risk}"
    if circuit["state"] == "recovering":
        return "The endpoint is recovering, so calls are let through a few at a time."
    return f"The oldest is held up by {HOLDS[held_by]}." if held_by else ""


def _what_happened(run: Run, clock: Clock) -> str:
    occurrence = run.occurrence
    tries = counted(occurrence.attempt_count, "attempt")
    match occurrence.state:
        case "planned" if _is_to_be_skipped(run):
            return "It is to be skipped on request."
        case "planned" if occurrence.due_at > clock.now:
            return f"Runs {clock.relative(occurrence.due_at)}. {_halt(run, clock)}".strip()
        case "dispatching" if accepted := accepted_at(run):
            return (
                f"Attempt {occurrence.attempt_count} was accepted {clock.time(accepted)}, "
                "and the job has yet to report its result."
            )
        case "dispatching":
            return f"Attempt {occurrence.attempt_count} is waiting for the receiver's answer."
        case "retry_wait":
            return f"{_last_attempt(run)} {_next_retry(run, clock)}".strip()
        case "succeeded":
            again = f" It took {tries}." if occurrence.attempt_count > 1 else ""
            late = run.attempts[0].started_at - occurrence.due_at if run.attempts else 0
            return (
                _last_attempt(run) + again + (f" It started {roughly(late)} late." * (late >= OVERDUE_AFTER))
            )
        case "terminal_failed" if run.attempts and run.attempts[-1].response_status == GONE:
            return "The receiver answered 410 Gone, which ends a run without retries."
        case "terminal_failed":
            return f"{_last_attempt(run)} Gave up after {tries}{_why_no_retry(run)}."
        case "ambiguous":
            doer = "job" if _last_error(run) in _UNREPORTED else "receiver"
            doubt = f"The {doer} may have acted on the call, so check before you replay it."
            return f"{_last_attempt(run)} Gave up after {tries}{_why_no_retry(run)}. {doubt}"
    # In the words of the API's explain. The caller adds the hold and what is owed.
    bare = replace(occurrence, origin="schedule", owed_at=None, dismissed_at=None)
    return f"{_last_attempt(run)} {cause_of(bare, None, clock.now)[1]}".strip()


def _is_to_be_skipped(run: Run) -> bool:
    return run.occurrence.state == "planned" and is_skipped(run.schedule, run.occurrence.planned_for)


def _last_attempt(run: Run) -> str:
    return explain_attempt(run.attempts[-1]) if run.attempts else ""


def _last_error(run: Run) -> str | None:
    return run.attempts[-1].error if run.attempts else None


def _is_reported_success(attempt: Attempt) -> bool:
    """A callback's receiver may instead finish at once, and say so with any other 2xx."""
    status = attempt.response_status
    is_answer = status is not None and 200 <= status < 300 and status != ACCEPTED
    return attempt.outcome == "succeeded" and attempt.report_hash is not None and not is_answer


def _next_retry(run: Run, clock: Clock) -> str:
    at = run.occurrence.wake_at or clock.now
    tense = "was" if at <= clock.now - SECOND else "is"
    number = run.occurrence.attempt_count + 1
    return f"Attempt {number} {tense} due {clock.time(at)} ({clock.relative(at)})."


def _halt(run: Run, clock: Clock) -> str:
    """The holds that may last until a time still to come."""
    if run.endpoint is None or run.endpoint["status"] == "active":
        return ""
    return explain_endpoint(run.endpoint, None, clock)


def _settings(run: Run) -> Settings | None:
    """Those that the run had, which are known only until the schedule is edited."""
    return read_settings(run.schedule.settings) if run.schedule.revision == run.occurrence.revision else None


def _why_no_retry(run: Run) -> str:
    settings = _settings(run)
    if settings is None:
        return ""
    if run.occurrence.attempt_count >= settings.max_attempts:
        return ", all that this schedule allows"
    if run.occurrence.state == "ambiguous" and settings.on_ambiguous == "stop":
        return ", as this schedule never repeats a call that may have arrived"
    # A job may itself refuse a retry, and so may the setting for statuses.
    if settings.max_age_seconds and _last_error(run) != "reported" and settings.retried_statuses == "all":
        return f", as this schedule retries for only {roughly(settings.max_age_seconds * SECOND)}"
    return ""
