"""What a schedules file holds. A setting that is None was left out, and takes the server's default."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PrivateAttr,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel

from duebell.definition.endpoint_credentials import check_auth_value, check_scope, check_token_url
from duebell.definition.field import Field as DefinitionField
from duebell.definition.fields import FIELDS
from duebell.definition.http_fields import (
    MOST_HEADERS,
    HeaderName,
    MaxConcurrency,
    MaxPerSecond,
    Url,
    ValueName,
    check_header_value,
    check_plain_url,
)
from duebell.definition.mail_addresses import check_mail_addresses
from duebell.definition.models import Description, LabelName, LabelValue, any_case, make_model, value_type
from duebell.definition.text import MOST_LABELS, NAME_PATTERN, is_name
from duebell.definition.unknown_fields import with_unknown_fields
from duebell.files.format.data import check_data
from duebell.files.format.durations import parse_duration
from duebell.files.format.secret_templates import check_template
from duebell.rules.alert_destinations import Format
from duebell.rules.calendar_fields import Code, Dates, Weekend
from duebell.rules.endpoints.urls import value_names

OWNER_LABEL = "duebell-file"


def nearest(word: str, known: list[str]) -> str | None:
    by_lowered = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), by_lowered, n=1)
    matches = matches or [name for name in by_lowered if name.startswith(word.lower())]
    return by_lowered[matches[0]] if matches else None


def _name_check(*reserved: str) -> Callable[[str], str]:
    def check(name: str) -> str:
        if not is_name(name):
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


def _check_labels(labels: dict[str, str]) -> dict[str, str]:
    if OWNER_LABEL in labels:
        raise ValueError(f"{OWNER_LABEL} is set from the file's name field. Remove it.")
    if len(labels) >= MOST_LABELS:
        raise ValueError(
            f"has {len(labels)} labels. Keep {MOST_LABELS - 1}, to leave room for {OWNER_LABEL}."
        )
    return labels


_NAME_SCHEMA = WithJsonSchema({"type": "string", "pattern": NAME_PATTERN})
Key = Annotated[str, AfterValidator(_name_check("sch_")), _NAME_SCHEMA]
EndpointName = Annotated[str, AfterValidator(_name_check("ep_")), _NAME_SCHEMA]
Name = Annotated[str, AfterValidator(_name_check()), _NAME_SCHEMA]
SecretTemplate = Annotated[str, AfterValidator(check_template), AfterValidator(check_header_value)]
AuthValue = Annotated[str, AfterValidator(check_auth_value)]
# One line of text may stand for a list.
_COMMAS = BeforeValidator(lambda given: given.replace(",", " ").split() if isinstance(given, str) else given)
_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
DateList = Annotated[Dates, _COMMAS, PlainSerializer(lambda dates: list(map(str, dates)))]


Mode = Literal["push", "pull"]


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


class Auth(Section):
    """OAuth 2.0 client credentials, with which each call gets a bearer token."""

    token_url: Annotated[str, AfterValidator(check_token_url)]
    client_id: AuthValue
    client_secret: SecretTemplate
    """Filled from the environment, as secretHeaders are."""
    scope: Annotated[str, AfterValidator(check_scope)] | None = None
    audience: AuthValue | None = None


class ClientCertificate(Section):
    """Both are PEM text, filled from the environment as secretHeaders are."""

    certificate: SecretTemplate
    private_key: SecretTemplate


class Endpoint(Section):
    """Where calls go."""

    mode: Annotated[Mode, any_case(Mode)] = "push"
    """With pull, workers claim its calls, and it has no url."""
    url: Url = ""
    """A ${NAME} in its path or query is left for the server if the name is under secretValues."""
    description: Description | None = None
    headers: dict[HeaderName, Annotated[str, AfterValidator(check_header_value)]] = Field(
        default={}, max_length=MOST_HEADERS
    )
    secret_headers: dict[HeaderName, SecretTemplate] = Field(default={}, max_length=MOST_HEADERS)
    """Each value holds ${VARIABLE} or ${base64:VARIABLE}, filled from the environment."""
    secret_values: dict[ValueName, SecretTemplate] = Field(default={}, max_length=MOST_HEADERS)
    """What each ${NAME} in the url stands for, filled from the environment as secretHeaders are."""
    max_concurrency: MaxConcurrency | None = None
    max_per_second: MaxPerSecond | None = None
    circuit_breaker: bool | None = None
    auth: Auth | None = None
    client_certificate: ClientCertificate | None = None

    @model_validator(mode="after")
    def _suits_its_mode(self) -> Self:
        if self.mode == "push" and not self.url:
            raise ValueError("has no url. Add one, or mode: pull.")
        secrets = (self.secret_headers, self.secret_values, self.auth, self.client_certificate)
        if self.mode == "pull" and (self.url or any(secrets)):
            raise ValueError("a pull endpoint is never called. Remove its url and its secrets.")
        return self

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


class HolidaySource(Section):
    """A country, perhaps with a subdivision, or a market."""

    country: Code | None = None
    subdivision: Code | None = None
    market: Code | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.country) == bool(self.market):
            raise ValueError("needs exactly one of country and market.")
        return self


class Calendar(Section):
    """The dates on which a business is closed."""

    weekend: Annotated[Weekend, _COMMAS] | None = None
    """By default SAT and SUN."""
    closed: DateList = []
    open: DateList = []
    """These win over everything else."""
    holidays: HolidaySource | None = None


class Alert(Section):
    """Where alerts go."""

    format: Annotated[Format, any_case(Format)] = "json"
    endpoint: str | None = None
    """For json: the name of one of this file's endpoints, or the id (ep_...) of one on the server."""
    url: SecretTemplate | None = None
    """For slack: its webhook, filled from the environment as secretHeaders are."""
    to: Annotated[list[str], _ONE_OR_MORE, AfterValidator(check_mail_addresses)] | None = None
    """For email."""
    labels: dict[LabelName, LabelValue] = Field(default={}, max_length=MOST_LABELS)
    """Only of schedules that have each of these."""

    @model_validator(mode="after")
    def _has_its_target(self) -> Self:
        targets = {"json": "endpoint", "slack": "url", "email": "to"}
        target = targets[self.format]
        if [name for name in targets.values() if getattr(self, name) is not None] != [target]:
            raise ValueError(
                f"the format {self.format} takes {target}, and no other of endpoint, url and to."
            )
        return self


def _type_in_a_file(field: DefinitionField) -> Any:
    """As in the API, but a file gives every value as text, and may give seconds as a duration."""
    match field.type:
        case "seconds" if field.most:
            return Annotated[int, _seconds(field.least, field.most)]
        case "time" | "instant":
            return str
        case "url":
            return Annotated[str, AfterValidator(check_plain_url)]
        case "json":
            return Annotated[Any, AfterValidator(check_data)]
    return value_type(field)


# By path. A delay is left out because every apply would move its time.
FILE_FIELDS = {path: field for path, field in FIELDS.items() if path != "delaySeconds"}

if TYPE_CHECKING:  # which cannot see into a model that is made at run time

    class _ScheduleFields(Section):
        url: str | None = None
else:
    _ScheduleFields = make_model("Fields", Section, FILE_FIELDS.values(), type_of=_type_in_a_file)


class Schedule(_ScheduleFields):
    """When and what to call. It has one of cron, everySeconds and at, and one of endpoint and url."""

    key: Key
    """Names the schedule in its project."""
    endpoint: str | None = None
    """The name of one of this file's endpoints, or the id (ep_...) of one on the server."""
    paused: bool | None = None
    """True pauses it and false resumes it. Left out, a pause made elsewhere stays."""
    labels: Annotated[dict[LabelName, LabelValue], AfterValidator(_check_labels)] = Field(default={})
    """Names and values to filter by."""

    _exported_from: dict[str, Any] = PrivateAttr(default={})

    @classmethod
    def exported(cls, fields: dict[str, Any], definition: dict[str, Any]) -> Self:
        """It also writes the fields of a server's `definition` that this release does not know."""
        schedule = cls.model_validate(fields)
        schedule._exported_from = definition
        return schedule

    def fields(self) -> dict[str, Any]:
        return with_unknown_fields(super().fields(), self._exported_from)


class Manifest(Section):
    """Duebell schedules and what they need, kept as code."""

    model_config = ConfigDict(title="Duebell schedules file")

    schema_: str | None = Field(default=None, alias="$schema")
    """Tells an editor where this JSON Schema is."""
    name: Key
    """Marks the schedules that this file owns."""
    project: Name = ""  # not None, so that a blank one is an error and not a check left out
    """The name or id of the project that it is for. A key of any other is refused."""
    endpoints: dict[EndpointName, Endpoint] = {}
    calendars: dict[Name, Calendar] = {}
    alerts: dict[Name, Alert] = {}
    schedules: list[Schedule]

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"schedules": [schedule.fields() for schedule in self.schedules]}
