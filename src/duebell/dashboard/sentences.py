"""Why each run ran, waited, failed or was skipped, and what each event means, in a sentence."""

from http.client import responses
from typing import Literal, NamedTuple

from duebell.dashboard.clock import Clock, counted, roughly
from duebell.definition.settings import Settings
from duebell.definition.stored import read_settings
from duebell.rules.occurrences.attempts import GONE, Attempt
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import Reason, State
from duebell.rules.occurrences.open_attempts import ACCEPTED
from duebell.service.answers.documents import EndpointDocument, EventDocument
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
_CALLED_OFF: dict[Reason | None, str] = {
    "replaced": "the schedule was edited",
    "cancelled": "the schedule was cancelled",
    "paused": "the schedule was paused",
    "moved": "the schedule was moved to another time",
    "disabled": "the schedule could no longer be computed",
}
_UNREPORTED = {
    "report_timeout": "The job reported no result within its time limit.",
    "heartbeat_lost": "The job sent no heartbeat in time, and reported no result.",
}
# Fewer failures in a row than this are everyday noise.
_FAILING_AFTER = 3
_NO_WORKER = "No worker has started it yet: the workers are busy, or none is running."


def state_badge(state: State, reason: Reason | None) -> Badge:
    return Badge("Replaced", "idle") if reason == "replaced" else _STATES[state]


def run_badge(run: Run, clock: Clock) -> Badge:
    occurrence = run.occurrence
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


def explain_run(run: Run, clock: Clock) -> str:
    occurrence = run.occurrence
    sentences = [_what_happened(run, clock)]
    if occurrence.origin == "trigger":
        sentences.insert(0, "Run on request.")
    elif occurrence.origin == "replay":
        sentences.insert(0, f"A replay of the run planned for {clock.time(occurrence.planned_for)}.")
    if occurrence.missed_through:
        sentences.append(
            f"Later times up to {clock.time(occurrence.missed_through)} were passed over, "
            "because no worker got to this schedule until then."
        )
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


def explain_hold(endpoint: EndpointDocument | None, clock: Clock) -> str | None:
    """What at an endpoint keeps calls from starting, if anything does."""
    if endpoint is None:
        return None
    circuit = endpoint["circuit"]
    if endpoint["paused"]:
        return "The endpoint is paused, so calls wait until it is resumed."
    if circuit["downSince"]:
        since = clock.time(circuit["downSince"])
        if endpoint["mode"] == "pull":
            return f"No worker has asked for the endpoint's calls, which began to wait {since}."
        return f"The endpoint has been down since {since}, so calls wait until a probe succeeds."
    if circuit["state"] == "recovering":
        return "The endpoint is recovering, so calls are let through a few at a time."
    if endpoint["openCalls"] >= endpoint["maxConcurrency"]:
        return f"The endpoint is at its limit of {counted(endpoint['maxConcurrency'], 'open call')}."
    if endpoint["mode"] == "pull":
        pace = f", at most {endpoint['maxPerSecond']:,} a second" if endpoint["maxPerSecond"] else ""
        return f"Calls wait for a worker to claim them{pace}."
    if endpoint["maxPerSecond"]:
        return f"The endpoint is limited to {counted(endpoint['maxPerSecond'], 'call')} a second."
    return None


def explain_backlog(endpoint: EndpointDocument, clock: Clock) -> str:
    return explain_hold(endpoint, clock) or "The workers are busy, or none is running."


def explain_event(event: EventDocument, clock: Clock) -> str:
    data = event["data"]
    match event["type"]:
        case "schedule.replaced":
            return f"The schedule was edited, making revision {data['revision']}."
        case "schedule.paused":
            return "The schedule was paused. Times that pass while it is paused do not run."
        case "schedule.resumed":
            return "The schedule was resumed."
        case "schedule.cancelled":
            return "The schedule was cancelled."
        case "schedule.replanned":
            return (
                f"tzdata {data['newTzdataVersion']} changed the rules for {data['timeZone']}, so a run "
                f"moved from {clock.time(data['oldPlannedFor'])} to {clock.time(data['newPlannedFor'])}."
            )
        case "schedule.disabled_invalid":
            return f"The schedule was disabled. {data['detail']} Edit it to make it run again."
    return event["type"]


def _what_happened(run: Run, clock: Clock) -> str:
    occurrence = run.occurrence
    tries = counted(occurrence.attempt_count, "attempt")
    match occurrence.state:
        case "planned" if occurrence.due_at > clock.now:
            return f"Runs {clock.relative(occurrence.due_at)}. {_halt(run, clock)}".strip()
        case "planned" | "due":
            return _why_waiting(run, clock)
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
        case "skipped_overlap":
            return "An earlier run had not finished, and this schedule skips a run that would overlap."
        case "skipped_stale" if occurrence.reason == "late":
            return _why_too_late(run)
        case "skipped_stale" | "cancelled":
            cause = _CALLED_OFF[occurrence.reason]
            if occurrence.attempt_count:
                return f"{_last_attempt(run)} It was not retried, because {cause}."
            return f"The run planned for {clock.time(occurrence.planned_for)} was dropped, because {cause}."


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
    hold = _why_waiting(run, clock) if at <= clock.now else _halt(run, clock)
    number = run.occurrence.attempt_count + 1
    return f"Attempt {number} {tense} due {clock.time(at)} ({clock.relative(at)}). {hold}"


def _halt(run: Run, clock: Clock) -> str:
    """The holds that may last until a time still to come."""
    is_halted = run.endpoint is not None and run.endpoint["status"] != "active"
    return (is_halted and explain_hold(run.endpoint, clock)) or ""


def _why_waiting(run: Run, clock: Clock) -> str:
    wake_at = run.occurrence.wake_at
    if wake_at is None:
        return "It is queued until an earlier run of this schedule finishes."
    if hold := explain_hold(run.endpoint, clock):
        return hold
    if clock.now - wake_at < OVERDUE_AFTER:
        return "It is about to start."
    return _NO_WORKER if run.endpoint else "Its endpoint is holding calls, or no worker is free."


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
    if settings.max_age_seconds and _last_error(run) != "reported":  # a job may itself refuse a retry
        return f", as this schedule retries for only {roughly(settings.max_age_seconds * SECOND)}"
    return ""


def _why_too_late(run: Run) -> str:
    occurrence, settings = run.occurrence, _settings(run)
    waited = (occurrence.settled_at or occurrence.due_at) - occurrence.due_at
    unstarted = f"It had still not started {roughly(waited)} after its time"
    if settings is None:
        return f"{unstarted}, so it was skipped." if waited >= SECOND else "An earlier run was still waiting."
    window = (settings.max_staleness_seconds or 0) * SECOND
    if window and waited > window:
        return f"{unstarted}, and this schedule starts no run more than {roughly(window)} late."
    if settings.lateness_policy == "catchUp":
        return "An earlier run was still waiting to start, and only one may wait."
    if occurrence.missed_through is None and run.schedule.status == "completed":
        return f"{unstarted}, which is too late."
    return f"{unstarted}, and by then the next time had come."
