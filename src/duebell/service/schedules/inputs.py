"""The requests that define a schedule. Their fields come from `duebell.definition`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import pydantic
from pydantic import ConfigDict

from duebell.definition.data import data_text
from duebell.definition.field import DefinitionError, Field
from duebell.definition.fields import FIELDS
from duebell.definition.models import (
    WHOLE,
    InstantText,
    LabelName,
    LabelValue,
    any_case,
    body_of,
    make_model,
    value_type,
)
from duebell.definition.reading import Definition, as_pulled, read_definition, read_timing
from duebell.definition.settings import Settings
from duebell.rules.refusals import Refusal, invalid
from duebell.service.requests.paging import COMMAS
from duebell.service.requests.validation import Input
from duebell.timing.instants import Instant
from duebell.timing.recurrence import Recurrence
from duebell.timing.zones import Tzdata

_Extra = Literal["definition"]


def _patch_type(field: Field) -> Any:
    """A null removes a label, so a patch can remove them all and add as many."""
    if field.type == "labels" and field.most:
        return Annotated[dict[LabelName, LabelValue | None], pydantic.Field(max_length=2 * field.most)]
    return value_type(field)


if TYPE_CHECKING:  # which cannot see into a model that is made at run time

    class _Fields(Input):
        key: str | None
        endpoint: str | None
        url: str | None
        paused: bool | None
        delivery: Any
        retry: Any
        data: Any

    _TimingFields = Input
    _PatchFields = Input
else:
    _Fields = make_model("Fields", Input, FIELDS.values(), "Input")
    _TimingFields = make_model("Timing", Input, (f for f in FIELDS.values() if f.decides_times), "Timing")
    _PatchFields = make_model("Patch", Input, FIELDS.values(), "Patch", _patch_type)


class TimingInput(_TimingFields):
    def timing(self, now: Instant, tzdata: Tzdata) -> tuple[Recurrence, Settings]:
        try:
            return read_timing(body_of(self), now, tzdata)
        except DefinitionError as error:
            raise _refusal(error) from None


class ScheduleInput(_Fields):
    """Exactly one of `at`, `delaySeconds`, `everySeconds` and `cron`, and one of `endpoint` and `url`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"cron": "0 9 * * 1-5", "timeZone": "Europe/London", "url": "https://example.com/digest"},
                {"delaySeconds": 3600, "url": "https://example.com/remind", "data": {"booking": 7}},
            ]
        }
    )

    def encode_data(self) -> None:
        """Hold `data` as its JSON, which takes far less memory."""
        try:
            if self.data is not None:
                self.data = msgspec.Raw(data_text(self.data).encode())
        except DefinitionError as error:
            raise _refusal(error) from None

    def definition(self, now: Instant, tzdata: Tzdata, is_pulled: bool = False) -> Definition:
        """The definition's endpoint is left for the caller to find."""
        try:
            return read_definition(as_pulled(body_of(self)) if is_pulled else body_of(self), now, tzdata)
        except DefinitionError as error:
            raise _refusal(error) from None


Version = Annotated[
    Annotated[int, pydantic.Field(ge=0, le=2**63 - 1), WHOLE] | None,
    pydantic.Field(description="A write at or below the highest version seen for the key changes nothing."),
]


class PutInput(ScheduleInput):
    version: Version = None


class VersionInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"version": None}]})

    version: Version = None


class VersionQuery(VersionInput):
    model_config = ConfigDict(strict=False)


class PauseInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"until": None}]})

    until: InstantText | None = pydantic.Field(
        None, description="It resumes by itself, at its first time from then."
    )


class SkipInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"plannedFor": None}]})

    planned_for: InstantText | None = pydantic.Field(None, description="By default, the next time.")


class TriggerInput(Input):
    """Each field holds for this run alone."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"data": {"dryRun": True}}]})

    planned_for: InstantText | None = None
    data: Any = None

    def data_text(self) -> str | None:
        try:
            return data_text(self.data) if "data" in self.model_fields_set else None
        except DefinitionError as error:
            raise _refusal(error) from None


class SchedulePatch(_PatchFields):
    """A JSON merge patch on `definition`: a field left out stays, and null restores its default.

    `data` is replaced whole. Naming one timing field drops the other three, and what only they allow.
    """

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"description": "Weekday digest", "retry": {"maxAttempts": 3}}]}
    )


class DryRunQuery(Input):
    model_config = ConfigDict(strict=False)

    dry_run: bool = pydantic.Field(False, description="Give the real answer, and change nothing.")


class WriteQuery(DryRunQuery):
    upcoming: int = pydantic.Field(
        0, ge=0, le=100, description="Add this many of its next runs to the answer."
    )


class IncludeQuery(Input):
    model_config = ConfigDict(strict=False)

    include: Annotated[list[Annotated[_Extra, any_case(_Extra)]], COMMAS] = pydantic.Field(
        default_factory=list, description="`definition` adds that field to each schedule."
    )


def _refusal(error: DefinitionError) -> Refusal:
    return invalid(f"/{error.path.replace('.', '/')}" if error.path else "", error.detail)
