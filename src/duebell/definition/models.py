"""Pydantic models made from fields. The API's requests and the schedules file both start from these."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, create_model
from pydantic.alias_generators import to_snake

from duebell.definition.field import Field
from duebell.definition.fields import by_section
from duebell.definition.http_fields import Url
from duebell.definition.settings import SECTIONS
from duebell.definition.text import (
    LONGEST_DESCRIPTION,
    LONGEST_LABEL_NAME,
    LONGEST_LABEL_VALUE,
    NAME_PATTERN,
    check_label_name,
    check_name,
    check_no_nul,
)

Model = TypeVar("Model", bound=BaseModel)


def any_case(literal: Any) -> BeforeValidator:
    """Accept a fixed choice whatever its letter case and surrounding spaces."""
    choices = {choice.lower(): choice for choice in get_args(literal)}
    return BeforeValidator(
        lambda value: choices.get(value.strip().lower(), value) if isinstance(value, str) else value
    )


def name_rule(id_prefix: str) -> AfterValidator:
    return AfterValidator(lambda text: check_name(text, id_prefix))


def _whole(value: object) -> object:
    """JSON makes no difference between 60 and 60.0."""
    if isinstance(value, Decimal) and value.adjusted() < 20 and value == value.to_integral_value():
        return int(value)
    return value


WHOLE = BeforeValidator(_whole)
NO_NUL = AfterValidator(check_no_nul)
Key = Annotated[str, pydantic.Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("sch_")]
Description = Annotated[str, pydantic.Field(max_length=LONGEST_DESCRIPTION), NO_NUL]
LabelName = Annotated[
    str, pydantic.Field(min_length=1, max_length=LONGEST_LABEL_NAME), AfterValidator(check_label_name)
]
LabelValue = Annotated[str, pydantic.Field(max_length=LONGEST_LABEL_VALUE), NO_NUL]
# A Unix time is let through to the reader of instants, which says more than "send a string" would.
InstantText = Annotated[
    str, pydantic.Field(examples=["2027-07-28T15:00:00Z"], strict=False, coerce_numbers_to_str=True)
]


def value_type(field: Field) -> Any:
    match field.type:
        case "text" if field.most:
            return Annotated[str, pydantic.Field(max_length=field.most), NO_NUL]
        case "seconds" | "count":
            return Annotated[int, pydantic.Field(ge=field.least, le=field.most), WHOLE]
        case "choice":
            return Annotated[Literal[field.choices], any_case(Literal[field.choices])]
        case "labels":
            return Annotated[dict[LabelName, LabelValue], pydantic.Field(max_length=field.most)]
        case "time" | "instant":
            return InstantText
    return {"text": str, "key": Key, "url": Url, "switch": bool, "json": Any}[field.type]


def make_model(
    name: str,
    base: type[Model],
    fields: Iterable[Field],
    section_suffix: str = "",
    type_of: Callable[[Field], Any] = value_type,
) -> type[Model]:
    """Every field is optional. Each section is a model too, named after itself and `section_suffix`."""

    def declare(value: Any, description: str) -> tuple[Any, Any]:
        return value if value is Any else value | None, pydantic.Field(None, description=description)

    members: dict[str, Any] = {}
    for member, inner in by_section(fields).items():
        if isinstance(inner, Field):
            members[inner.python_name] = declare(type_of(inner), inner.explanation)
        else:
            own: dict[str, Any] = {
                each.python_name: declare(type_of(each), each.explanation) for each in inner
            }
            section = create_model(member.capitalize() + section_suffix, __base__=base, **own)
            members[to_snake(member)] = declare(section, SECTIONS[member])
    return create_model(name, __base__=base, **members)


def body_of(model: BaseModel) -> dict[str, Any]:
    """The fields that were given, null ones too, under the API's names. Quicker than `model_dump`."""
    body, names = {}, _api_names(type(model))
    for attribute in model.model_fields_set:
        name, value = names[attribute], getattr(model, attribute)
        body[name] = body_of(value) if name in SECTIONS and value is not None else value
    return body


@cache
def _api_names(model: type[BaseModel]) -> dict[str, str]:
    return {attribute: field.alias or attribute for attribute, field in model.model_fields.items()}
