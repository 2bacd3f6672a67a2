"""What a schedules file holds. A setting that is None was left out, and takes the server's default."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel

from duebell.files.format.data import check_data
from duebell.files.format.durations import parse_duration
from duebell.files.format.http_fields import (
    check_endpoint_url,
    check_header_name,
    check_header_value,
    check_url,
    check_value_name,
)
from duebell.files.format.secret_templates import check_template
from duebell.rules.endpoints.urls import value_names

OWNER_LABEL = "duebell-file"
_MAX_LABELS = 16
_NAME = r"^[A-Za-z0-9][A-Za-z0-9._:@-]{0,199}$"


def nearest(word: str, known: list[str]) -> str | None:
    by_lowered = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), by_lowered, n=1)
    matches = matches or [name for name in by_lowered if name.startswith(word.lower())]
    return by_lowered[matches[0]] if matches else None


def _name_check(*reserved: str) -> Callable[[str], str]:
    def check(name: str) -> str:
        if not re.fullmatch(_NAME, name):
            raise ValueError("must be 1 to 200 of A-Z a-z 0-9 . _ : @ - and start with a letter or digit.")
        if name.startswith(reserved):
            raise ValueError(f"cannot start with {' or '.join(reserved)}, as ids do. Rename it.")
        return name

    return check


def _seconds(least: int, most: int) -> Any:
    def read(value: object) -> object:
        seconds = parse_duration(value) if isinstance(value, str) else value
        if isinstance(seconds, int) and not least <= seconds <= most:
            raise ValueError(f"must be from {least:,} to {most:,} seconds, not {seconds:,}.")
        return seconds

    number = {"type": "integer", "minimum": least, "maximum": most}
    return BeforeValidator(read, json_schema_input_type=Annotated[Any, WithJsonSchema(_or_duration(number))])


def _or_duration(number: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [number, {"type": "string", "pattern": r"^[0-9][0-9A-Za-z. ]*$", "examples": ["90m"]}]}


def _any_case(*choices: str) -> BeforeValidator:
    by_lowered = {choice.lower(): choice for choice in choices}
    return BeforeValidator(lambda typed: by_lowered.get(str(typed).strip().lower(), typed))


def _check_plain_header(value: str) -> str:
    if re.search(r"\$\{[\w:]+\}", value):
        raise ValueError("would send ${...} as it stands. Move the header to secretHeaders.")
    return check_header_value(value).strip()


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character. Remove it.")
    return text


def _check_labels(labels: dict[str, str]) -> dict[str, str]:
    if any(not name or "=" in name for name in labels):
        raise ValueError("has a name that is empty or holds =. Rename that label.")
    if OWNER_LABEL in labels:
        raise ValueError(f"{OWNER_LABEL} is set from the file's name field. Remove it.")
    if len(labels) >= _MAX_LABELS:
        raise ValueError(
            f"has {len(labels)} labels. Keep {_MAX_LABELS - 1}, to leave room for {OWNER_LABEL}."
        )
    return labels


_NAME_SCHEMA = WithJsonSchema({"type": "string", "pattern": _NAME})
Key = Annotated[str, AfterValidator(_name_check("sch_")), _NAME_SCHEMA]
EndpointName = Annotated[str, AfterValidator(_name_check("ep_")), _NAME_SCHEMA]
Url = Annotated[str, AfterValidator(str.strip), AfterValidator(check_url)]
HeaderName = Annotated[str, AfterValidator(check_header_name)]
ValueName = Annotated[str, Field(max_length=128), AfterValidator(check_value_name)]
SecretTemplate = Annotated[str, AfterValidator(check_template), AfterValidator(check_header_value)]
Description = Annotated[str, Field(max_length=1000), AfterValidator(_without_nul)]
LabelName = Annotated[str, Field(max_length=128), AfterValidator(_without_nul)]
LabelValue = Annotated[str, Field(max_length=256), AfterValidator(_without_nul)]
Method = Literal["POST", "PUT", "PATCH", "GET", "DELETE"]
Overlap = Literal["skip", "queue", "allow"]
_YEAR = 31_536_000


class Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
    )

    def fields(self) -> dict[str, Any]:
        """The settings that were given, under the API's names."""
        return self.model_dump(by_alias=True, exclude_defaults=True)


class Endpoint(Section):
    """Where calls go."""

    url: Annotated[str, AfterValidator(str.strip), AfterValidator(check_endpoint_url)]
    """Its path and query may hold ${NAME}, for each name under secretValues."""
    description: Description | None = None
    headers: dict[HeaderName, Annotated[str, AfterValidator(_check_plain_header)]] = Field(
        default={}, max_length=32
    )
    secret_headers: dict[HeaderName, SecretTemplate] = Field(default={}, max_length=32)
    """Each value holds ${VARIABLE} or ${base64:VARIABLE}, filled from the environment."""
    secret_values: dict[ValueName, SecretTemplate] = Field(default={}, max_length=32)
    """What each ${NAME} in the url stands for, filled from the environment as secretHeaders are."""
    max_concurrency: Annotated[int, Field(ge=1, le=10_000)] | None = None
    max_per_second: Annotated[int, Field(ge=1, le=100_000)] | None = None
    circuit_breaker: bool | None = None

    @model_validator(mode="after")
    def _has_each_header_once(self) -> Self:
        names = [name.lower() for name in (*self.headers, *self.secret_headers)]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"has the header {repeated[0]} twice, whatever its letter case. Remove one.")
        return self

    @model_validator(mode="after")
    def _has_a_value_for_each_name(self) -> Self:
        in_url = set(value_names(self.url))
        if name := min(in_url - self.secret_values.keys(), default=None):
            raise ValueError(f"its url holds ${{{name}}}. Add {name}: ${{VARIABLE}} under secretValues.")
        if name := min(self.secret_values.keys() - in_url, default=None):
            raise ValueError(f"its url does not use the secret value {name}. Put ${{{name}}} in it.")
        return self


class Lateness(Section):
    """What happens to a run that cannot start on time."""

    policy: Annotated[Literal["skipAhead", "catchUp"], _any_case("skipAhead", "catchUp")] | None = None
    max_staleness_seconds: Annotated[int, _seconds(1, _YEAR)] | None = None


class Delivery(Section):
    """How the call is made."""

    method: Annotated[Method, _any_case("POST", "PUT", "PATCH", "GET", "DELETE")] | None = None
    body: Annotated[Literal["envelope", "data"], _any_case("envelope", "data")] | None = None
    max_duration_seconds: Annotated[int, _seconds(1, 86_400)] | None = None
    on_overlap: Annotated[Overlap, _any_case("skip", "queue", "allow")] | None = None


class Retry(Section):
    """How a failed call is repeated."""

    max_attempts: Annotated[int, Field(ge=1, le=50)] | None = None
    initial_delay_seconds: Annotated[int, _seconds(0, _YEAR)] | None = None
    max_delay_seconds: Annotated[int, _seconds(1, _YEAR)] | None = None
    max_age_seconds: Annotated[int, _seconds(1, _YEAR)] | None = None
    on_ambiguous: Annotated[Literal["retry", "stop"], _any_case("retry", "stop")] | None = None


class Schedule(Section):
    """When and what to call. It has one of cron, everySeconds and at, and one of endpoint and url."""

    key: Key
    """Names the schedule in its project."""
    description: Description | None = None
    cron: str | None = None
    """Five fields, or a nickname such as @daily. In YAML, put it in quotes."""
    every_seconds: Annotated[int, _seconds(60, _YEAR)] | None = None
    at: str | None = None
    """An RFC 3339 instant, or a local time beside timeZone."""
    time_zone: str | None = None
    """UTC, or an IANA name such as Europe/London."""
    starts_at: str | None = None
    ends_at: str | None = None
    max_occurrences: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
    spread_seconds: Annotated[int, _seconds(0, 86_400)] | None = None
    endpoint: str | None = None
    """The name of one of this file's endpoints, or the id (ep_...) of one on the server."""
    url: Url | None = None
    paused: bool | None = None
    """True pauses it and false resumes it. Left out, a pause made elsewhere stays."""
    labels: Annotated[dict[LabelName, LabelValue], AfterValidator(_check_labels)] = {}
    lateness: Lateness | None = None
    delivery: Delivery | None = None
    retry: Retry | None = None
    data: Annotated[Any, AfterValidator(check_data)] = None
    """Any JSON value."""


class Manifest(Section):
    """Duebell endpoints and schedules, kept as code."""

    model_config = ConfigDict(title="Duebell schedules file")

    schema_: str | None = Field(default=None, alias="$schema")
    """Tells an editor where this JSON Schema is."""
    name: Key
    """Marks the schedules that this file owns."""
    endpoints: dict[EndpointName, Endpoint] = {}
    schedules: list[Schedule]
