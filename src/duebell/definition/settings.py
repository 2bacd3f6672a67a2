"""A schedule's settings. docs/architecture.md says how to add one."""

from typing import Annotated, Literal, NamedTuple

from duebell.definition.field import REPEATING, DefaultWhen, Field
from duebell.timing.instants import Instant

LatenessPolicy = Literal["skipAhead", "catchUp"]
OverlapPolicy = Literal["skip", "queue", "allow"]
Method = Literal["POST", "PUT", "PATCH", "GET", "DELETE"]
BodyMode = Literal["envelope", "data"]
Encoding = Literal["json", "text"]
Completion = Literal["response", "callback"]
OnClosed = Literal["skip", "next", "previous"]
RetriedStatuses = Literal["all", "errors", "transient", "none"]
AmbiguousPolicy = Literal["retry", "stop"]

DEFAULT_STALENESS_SECONDS = 86_400
_DAY = LONGEST_RESPONSE_SECONDS = 86_400
_YEAR = 31_536_000

_CRON = ("cron",)
SECTIONS = {
    "cycle": "Run only in every Nth day, week or month, counted from startsAt. Give one of the three.",
    "calendar": "Keep runs off the dates on which a business calendar is closed.",
    "lateness": "What happens to a run that cannot start on time.",
    "delivery": "How the call is made.",
    "retry": "How a failed call is repeated.",
}


# fmt: off
class Settings(NamedTuple):
    """What the rules read, with defaults filled in.

    The database holds each setting under its attribute's name, and leaves out one that has the value after
    the `=`. So neither may ever change. That value is also the default of a request, unless the Field has a
    `default` of its own: that is how to change a default and leave stored schedules as they are.
    """

    starts_at: Annotated[Instant | None, Field(
        "startsAt", "instant", "Starts at", "No run before this. An interval counts from here.",
        only_with=REPEATING, decides_times=True,
    )] = None
    ends_at: Annotated[Instant | None, Field(
        "endsAt", "instant", "Ends at", "No run after this.",
        only_with=REPEATING, decides_times=True,
    )] = None
    max_occurrences: Annotated[int | None, Field(
        "maxOccurrences", "count", "Most runs", "End once this many times have come due.",
        least=1, most=2**31 - 1, only_with=REPEATING, decides_times=True,
    )] = None
    expires_at: Annotated[Instant | None, Field(
        "expiresAt", "instant", "Expires at", "No attempt starts after this: no late run, retry or replay.",
        decides_times=True,
    )] = None
    cron_version: Annotated[int, Field(
        "cronVersion", "count", "Cron version", "2 adds L, W and # to the day fields.",
        least=1, most=2, only_with=_CRON, decides_times=True,
    )] = 1
    cycle_days: Annotated[int | None, Field(
        "cycle.days", "count", "Every Nth day", "Run only on every Nth local day.",
        least=2, most=999, only_with=_CRON, decides_times=True, flag_name="--cycle-days",
    )] = None
    cycle_weeks: Annotated[int | None, Field(
        "cycle.weeks", "count", "Every Nth week", "Run only in every Nth week, from Monday.",
        least=2, most=999, only_with=_CRON, decides_times=True, flag_name="--cycle-weeks",
    )] = None
    cycle_months: Annotated[int | None, Field(
        "cycle.months", "count", "Every Nth month", "Run only in every Nth month.",
        least=2, most=999, only_with=_CRON, decides_times=True, flag_name="--cycle-months",
    )] = None
    calendar: Annotated[str | None, Field(
        "calendar.name", "key", "Calendar", "The name of one of the project's calendars.",
        only_with=_CRON, decides_times=True, flag_name="--calendar",
    )] = None
    on_closed: Annotated[OnClosed, Field(
        "calendar.onClosed", "choice", "On a closed date",
        "Drop the run, or move it to the next or previous open date.",
        only_with=_CRON, decides_times=True,
    )] = "skip"
    calendar_offset: Annotated[int, Field(
        "calendar.offset", "count", "Open dates to move by", "Then move the run by this many open dates.",
        least=-30, most=30, only_with=_CRON, decides_times=True, flag_name="--calendar-offset",
    )] = 0
    once_per_day: Annotated[bool, Field(
        "oncePerDay", "switch", "Once a day", "Run each local date once, through any edit of time or zone.",
        only_with=_CRON,
    )] = False
    spread_seconds: Annotated[int, Field(
        "spreadSeconds", "seconds", "Spread", "Delay every run by one fixed offset of up to this.",
        most=_DAY, decides_times=True,
    )] = 0

    lateness_policy: Annotated[LatenessPolicy, Field(
        "lateness.policy", "choice", "When a run is late",
        "Whether it still runs once the next time has come.",
        one_shot_default="catchUp", flag_name="--lateness",
    )] = "skipAhead"
    max_staleness_seconds: Annotated[int | None, Field(
        "lateness.maxStalenessSeconds", "seconds", "Latest start", "Start a run at most this late.",
        least=1, most=_YEAR,
        default_when=DefaultWhen("lateness.policy", "catchUp", DEFAULT_STALENESS_SECONDS),
    )] = None

    method: Annotated[Method, Field(
        "delivery.method", "choice", "Method", "The call's HTTP method. GET and DELETE send no body.",
    )] = "POST"
    body: Annotated[BodyMode, Field(
        "delivery.body", "choice", "Body", "Send the data in an envelope, or alone.",
    )] = "envelope"
    encoding: Annotated[Encoding, Field(
        "delivery.encoding", "choice", "Encoding",
        "With text, the data is a string, sent alone and as it is.",
    )] = "json"
    completion: Annotated[Completion, Field(
        "delivery.completion", "choice", "Completion",
        "With callback, the receiver answers 202 and reports the result later.",
    )] = "response"
    max_duration_seconds: Annotated[int, Field(
        "delivery.maxDurationSeconds", "seconds", "Timeout", "The time limit of one attempt.",
        least=1, most=7 * _DAY, default_when=DefaultWhen("delivery.completion", "callback", 3600),
    )] = 30
    heartbeat_seconds: Annotated[int | None, Field(
        "delivery.heartbeatSeconds", "seconds", "Heartbeat",
        "With callback, give up on an attempt that is silent for this long.",
        least=10, most=_DAY,
    )] = None
    on_overlap: Annotated[OverlapPolicy, Field(
        "delivery.onOverlap", "choice", "When runs overlap",
        "What a run does while another is unfinished, with callback or a time limit above 30 seconds.",
    )] = "skip"

    max_attempts: Annotated[int, Field(
        "retry.maxAttempts", "count", "Most attempts", "How often to try one run. 1 means at most once.",
        least=1, most=50, one_shot_default=10,
    )] = 7
    initial_delay_seconds: Annotated[int, Field(
        "retry.initialDelaySeconds", "seconds", "First retry after", "The first wait, which grows fourfold.",
        most=_YEAR,
    )] = 5
    max_delay_seconds: Annotated[int, Field(
        "retry.maxDelaySeconds", "seconds", "Longest wait", "The longest wait between two attempts.",
        least=1, most=_YEAR,
    )] = 21_600
    max_age_seconds: Annotated[int | None, Field(
        "retry.maxAgeSeconds", "seconds", "Retry for at most", "No retry later than this after it was due.",
        least=1, most=_YEAR,
    )] = None
    on_ambiguous: Annotated[AmbiguousPolicy, Field(
        "retry.onAmbiguous", "choice", "When no answer comes", "What follows a call that may have arrived.",
    )] = "retry"
    retried_statuses: Annotated[RetriedStatuses, Field(
        "retry.statuses", "choice", "Statuses to retry",
        "Which answers are retried. errors is 400 and above; transient is 408, 429, 500 and 502 to 504.",
        flag_name="--retry-statuses",
    )] = "all"

    # Duebell's own notices, whose failures raise no alert. With no Field, no request can set it.
    is_alert: bool = False
    alert_name: str = "default"  # of its destination

    @property
    def moves_runs(self) -> bool:
        return self.on_closed != "skip" or self.calendar_offset != 0

    @property
    def last_instant(self) -> Instant | None:
        """Of a repeating schedule's times."""
        return min((each for each in (self.ends_at, self.expires_at) if each is not None), default=None)
# fmt: on
