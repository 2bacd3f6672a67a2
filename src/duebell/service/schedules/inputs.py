"""What a request may say about a schedule, and the definition that this amounts to."""

from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from pydantic import AfterValidator, ConfigDict, Field

from duebell.rules.context import Context
from duebell.rules.refusals import invalid
from duebell.rules.schedules.schedule import Definition
from duebell.rules.schedules.settings import (
    DEFAULT_STALENESS_SECONDS,
    ONE_SHOT_DEFAULTS,
    REPEATING_DEFAULTS,
    AmbiguousPolicy,
    BodyMode,
    LatenessPolicy,
    Method,
    OverlapPolicy,
    Settings,
)
from duebell.service.endpoints.inputs import Url
from duebell.service.requests.caller import encode_json
from duebell.service.requests.validation import (
    NAME_PATTERN,
    NO_NUL,
    WHOLE,
    Description,
    Input,
    InstantText,
    any_case,
    name_rule,
    read_instant,
    timing_refusal,
)
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant
from duebell.timing.recurrence import (
    MAX_DELAY_SECONDS,
    MAX_EVERY_SECONDS,
    MIN_EVERY_SECONDS,
    Cron,
    Every,
    Recurrence,
    read_recurrence,
)
from duebell.timing.zones import Tzdata

MAX_DATA_BYTES = 65_536
MAX_DATA_DEPTH = 64
YEAR_SECONDS = 31_536_000


def _label_name(name: str) -> str:
    if "=" in name:
        raise ValueError("A label's name cannot contain =, which filters use to separate it from the value.")
    return name


Key = Annotated[str, Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("sch_")]
LabelName = Annotated[str, Field(min_length=1, max_length=128), NO_NUL, AfterValidator(_label_name)]
LabelValue = Annotated[str, Field(max_length=256), NO_NUL]
UpToAYear = Annotated[int, Field(ge=1, le=YEAR_SECONDS), WHOLE]


class LatenessInput(Input):
    model_config = ConfigDict(frozen=True)

    policy: Annotated[LatenessPolicy, any_case(LatenessPolicy)] | None = None
    max_staleness_seconds: UpToAYear | None = None


class DeliveryInput(Input):
    model_config = ConfigDict(frozen=True)

    method: Annotated[Method, any_case(Method)] | None = None
    body: Annotated[BodyMode, any_case(BodyMode)] | None = None
    max_duration_seconds: Annotated[int, Field(ge=1, le=86_400), WHOLE] | None = None
    on_overlap: Annotated[OverlapPolicy, any_case(OverlapPolicy)] | None = None


class RetryInput(Input):
    model_config = ConfigDict(frozen=True)

    max_attempts: Annotated[int, Field(ge=1, le=50), WHOLE] | None = None
    initial_delay_seconds: Annotated[int, Field(ge=0, le=YEAR_SECONDS), WHOLE] | None = None
    max_delay_seconds: UpToAYear | None = None
    max_age_seconds: UpToAYear | None = None
    on_ambiguous: Annotated[AmbiguousPolicy, any_case(AmbiguousPolicy)] | None = None


class TimingInput(Input):
    at: InstantText | None = Field(None, description="Once: an instant, or a local time in `timeZone`.")
    delay_seconds: Annotated[int, Field(ge=0, le=MAX_DELAY_SECONDS), WHOLE] | None = None
    every_seconds: Annotated[int, Field(ge=MIN_EVERY_SECONDS, le=MAX_EVERY_SECONDS), WHOLE] | None = None
    cron: str | None = Field(None, description="Five fields or a nickname, read in `timeZone`.")
    time_zone: str | None = Field(None, description="`UTC` or an IANA name such as `Europe/London`.")
    starts_at: InstantText | None = None
    ends_at: InstantText | None = None
    max_occurrences: Annotated[int, Field(ge=1, le=2**31 - 1), WHOLE] | None = None
    spread_seconds: Annotated[int, Field(ge=0, le=86_400), WHOLE] | None = Field(
        None, description="Delays every run by an offset up to this, which is fixed for the schedule."
    )

    def recurrence(self, now: Instant, tzdata: Tzdata) -> Recurrence:
        try:
            return read_recurrence(
                at=self.at,
                delay_seconds=self.delay_seconds,
                every_seconds=self.every_seconds,
                cron=self.cron,
                time_zone=self.time_zone,
                now=now,
                tzdata=tzdata,
            )
        except TimingError as error:
            raise timing_refusal(error) from None

    def bounds(self, recurrence: Recurrence) -> tuple[Instant | None, Instant | None]:
        if not isinstance(recurrence, Cron | Every):
            given = {
                "startsAt": self.starts_at,
                "endsAt": self.ends_at,
                "maxOccurrences": self.max_occurrences,
            }
            for name, value in given.items():
                if value is not None:
                    raise invalid(
                        f"/{name}", "Only repeating schedules take this. Remove it from a one-shot."
                    )
        starts_at, ends_at = read_instant(self.starts_at, "startsAt"), read_instant(self.ends_at, "endsAt")
        if starts_at is not None and ends_at is not None and ends_at < starts_at:
            raise invalid("/endsAt", "This is before startsAt, so nothing could run. Make it later.")
        return starts_at, ends_at


class ScheduleInput(TimingInput):
    """Exactly one of `at`, `delaySeconds`, `everySeconds` and `cron`, and one of `endpoint` and `url`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"cron": "0 9 * * 1-5", "timeZone": "Europe/London", "url": "https://example.com/digest"},
                {"delaySeconds": 3600, "url": "https://example.com/remind", "data": {"booking": 7}},
            ]
        }
    )

    endpoint: str | None = Field(None, description="An endpoint's id.")
    url: Url | None = Field(None, description="Finds the project's endpoint for this URL, or makes one.")
    key: Key | None = Field(None, description="Your own name for the schedule, unique in the project.")
    description: Description | None = None
    labels: Annotated[dict[LabelName, LabelValue], Field(max_length=16)] | None = None
    data: Any = Field(None, description="Any JSON value, up to 65,536 bytes and 64 levels deep.")
    paused: bool | None = Field(None, description="Counts only at creation.")
    lateness: LatenessInput | None = None
    delivery: DeliveryInput | None = None
    retry: RetryInput | None = None

    def definition(self, context: Context) -> Definition:
        """With `url`, the definition's endpoint is left for the caller to fill in."""
        recurrence = self.recurrence(context.now, context.tzdata)
        if (self.endpoint is None) == (self.url is None):
            raise invalid("/endpoint", "Say where to call with exactly one of endpoint (an id) and url.")
        settings = _settings(
            isinstance(recurrence, Cron | Every),
            *self.bounds(recurrence),
            self.max_occurrences,
            self.spread_seconds or 0,
            (self.lateness, self.delivery, self.retry),
        )
        labels = encode_json(dict(sorted(self.labels.items()))).decode() if self.labels else "{}"
        # Sent alone, an explicit null is a body and no data is none; in an envelope they are the same.
        has_data = self.data is not None or (settings.body == "data" and "data" in self.model_fields_set)
        data = _data_text(self.data) if has_data else None
        return Definition(recurrence, self.endpoint or "", settings, self.description, labels, data)


@lru_cache(maxsize=1024)
def _settings(
    repeating: bool,
    starts_at: Instant | None,
    ends_at: Instant | None,
    max_occurrences: int | None,
    spread_seconds: int,
    sections: tuple[Input | None, ...],
) -> Settings:
    defaults = REPEATING_DEFAULTS if repeating else ONE_SHOT_DEFAULTS
    given = {name: value for section in sections for name, value in section or () if value is not None}
    policy = given.pop("policy", defaults.lateness_policy)
    given.setdefault("max_staleness_seconds", DEFAULT_STALENESS_SECONDS if policy == "catchUp" else None)
    return msgspec.structs.replace(
        defaults,
        lateness_policy=policy,
        starts_at=starts_at,
        ends_at=ends_at,
        max_occurrences=max_occurrences,
        spread_seconds=spread_seconds,
        **given,
    )


def _data_text(data: str | int | Decimal | list[Any] | dict[str, Any] | None) -> str:
    level: list[Any] = [data]
    for _ in range(MAX_DATA_DEPTH + 1):
        containers = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not containers:
            break
        level = [member for container in containers for member in container]
    else:
        raise invalid("/data", f"This nests more than {MAX_DATA_DEPTH} levels deep. Flatten it.")
    text = encode_json(data)
    if len(text) > MAX_DATA_BYTES:
        raise invalid(
            "/data",
            f"This is {len(text):,} bytes as JSON, and the limit is {MAX_DATA_BYTES:,}. "
            "Send an id, and let the receiver look up the rest.",
        )
    return text.decode()
