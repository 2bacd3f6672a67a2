"""The ground rules for requests, and messages that name the field, the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from duebell.rules.refusals import FieldError, invalid, invalid_fields
from duebell.service.requests import json_text
from duebell.timing.errors import TimingError
from duebell.timing.instants import Instant, parse_instant

MOST_ERRORS = 10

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
    "bool_parsing": "Send true or false.",
    "string_type": "Send a string, in quotes.",
}


class Input(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)

    @staticmethod
    def read_json(body: bytes) -> object:
        return json_text.read_json(body)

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


def read_instant(text: str | None, field: str) -> Instant | None:
    try:
        return None if text is None else parse_instant(text, field)
    except TimingError as error:
        raise invalid(f"/{field}", error.detail) from None
