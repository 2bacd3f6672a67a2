"""The ground rules for requests, and messages that name the field, the cause and the fix."""

import re
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from duebell.rules.refusals import FieldError, Refusal, invalid, invalid_fields
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, parse_instant

MOST_ERRORS = 10
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._:@-]{0,199}$"
NAME_RULE = "Use 1 to 200 of A-Z a-z 0-9 . _ : @ - and start with a letter or digit."

_NAME = re.compile(NAME_PATTERN)
# What other schedulers call a field. Its spelling would suggest the wrong one, or none.
_SYNONYMS = {
    "tz": "timezone",
    "interval": "everyseconds",
    "recurrence": "cron",
    "schedule": "cron",
    "payload": "data",
    "body": "data",
    "name": "key",
    "status": "paused",
    "enabled": "paused",
    "timeout": "maxdurationseconds",
    "retries": "maxattempts",
}
_MESSAGES = {
    "missing": "This is required. Add it.",
    "model_type": "Send a JSON object.",
    "model_attributes_type": "Send a JSON object.",
    "dict_type": "Send a JSON object.",
    "list_type": "Send a JSON array.",
    "int_type": "Send a whole number in digits, without quotes or a fraction.",
    "int_parsing": "Send a whole number in digits.",
    "int_parsing_size": "This is too large. Send a smaller number.",
    "greater_than_equal": "This is too small. Send {ge:,} or more.",
    "less_than_equal": "This is too large. Send {le:,} or less.",
    "string_too_short": "This is empty. Fill it in.",
    "string_too_long": "This is too long. Keep it within {max_length:,} characters.",
    "too_short": "This has too few entries. Send at least {min_length:,}.",
    "too_long": "This has too many entries. Send at most {max_length:,}.",
    "literal_error": "This is not one of the choices. Send {expected}.",
    "bool_type": "Send true or false, without quotes.",
    "string_type": "Send a string, in quotes.",
}


class Input(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, value: Any) -> Any:
        known = _wire_names(cls)
        if isinstance(value, dict) and not value.keys() <= known:
            unknown = [name for name in value if name not in known][:MOST_ERRORS]
            raise ValidationError.from_exception_data(cls.__name__, [_unknown(name, cls) for name in unknown])
        return value


Model = TypeVar("Model", bound=Input)


@cache
def _wire_names(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(field.alias or name for name, field in model.model_fields.items())


@cache
def _places(model: type[BaseModel]) -> dict[str, str]:
    """Where each field goes, such as `cron` or `retry.maxAttempts`, by its name in lower case."""
    nested = {
        name.lower(): f"{field.alias}.{name}"
        for field in model.model_fields.values()
        for section in get_args(field.annotation)
        if isinstance(section, type) and issubclass(section, Input)
        for name in _wire_names(section)
    }
    return nested | {name.lower(): name for name in _wire_names(model)}


def _unknown(name: str, model: type[BaseModel]) -> InitErrorDetails:
    places = _places(model)
    letters = name[:50].lower().replace("_", "")
    if _SYNONYMS.get(letters) in places:
        letters = _SYNONYMS[letters]
    # By spelling alone, `delay` is nearer to `delivery` than to `delaySeconds`.
    begun = [each for each in places if len(letters) > 2 and each.startswith(letters)]
    if nearest := get_close_matches(letters, begun or places, n=1, cutoff=0 if begun else 0.5):
        fix = f"Did you mean {places[nearest[0]]}?"
    else:
        fix = (
            f"Use only: {', '.join(sorted(_wire_names(model)))}." if places else "This operation takes none."
        )
    error = PydanticCustomError("unknown_field", "Unknown field. {fix}", {"fix": fix})
    return InitErrorDetails(type=error, loc=(name,), input=None)


def parse(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)[:MOST_ERRORS]
        raise invalid_fields(
            [FieldError(pointer_to(each["loc"]), _message(each)) for each in found]
        ) from None


def pointer_to(steps: Iterable[str | int]) -> str:
    escaped = (str(step)[:100].replace("~", "~0").replace("/", "~1") for step in steps if step != "[key]")
    return "".join(f"/{step}" for step in escaped)


def _message(error: ErrorDetails) -> str:
    """Values are never quoted, since one may be a secret."""
    if template := _MESSAGES.get(error["type"]):
        return template.format(**error.get("ctx", {}))
    message = error["msg"].removeprefix("Value error, ")
    return message if message[-1] in ".?" else f"{message}."


def timing_refusal(error: TimingError) -> Refusal:
    return invalid(f"/{error.field}" if error.field else "", error.detail)


def read_instant(text: str | None, field: str) -> Instant | None:
    try:
        return None if text is None else parse_instant(text, field)
    except TimingError as error:
        raise timing_refusal(error) from None


def is_name(text: str) -> bool:
    """Whether it could be a key, a name or an id. Anything else is never sent to the database."""
    return _NAME.fullmatch(text) is not None


def name_rule(id_prefix: str) -> AfterValidator:
    def check(text: str) -> str:
        if not is_name(text):
            raise ValueError(NAME_RULE)
        if text.startswith(id_prefix):
            raise ValueError(f"Only ids start with {id_prefix}; choose another beginning.")
        return text

    return AfterValidator(check)


def any_case(literal: Any) -> BeforeValidator:
    """Accept a fixed choice whatever its letter case and surrounding spaces."""
    choices = {choice.lower(): choice for choice in get_args(literal)}
    return BeforeValidator(
        lambda value: choices.get(value.strip().lower(), value) if isinstance(value, str) else value
    )


def _whole(value: object) -> object:
    """JSON makes no difference between 60 and 60.0."""
    if isinstance(value, Decimal) and value.adjusted() < 20 and value == value.to_integral_value():
        return int(value)
    return value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("Remove the NUL character.")
    return text


WHOLE = BeforeValidator(_whole)
NO_NUL = AfterValidator(_without_nul)
Description = Annotated[str, Field(max_length=1000), NO_NUL]
# A Unix time is let through to the reader of instants, which says more than "send a string" would.
InstantText = Annotated[
    str, Field(examples=["2027-07-28T15:00:00Z"], strict=False, coerce_numbers_to_str=True)
]
