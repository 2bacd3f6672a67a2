"""A job's arguments to JSON and back, by the types in its signature."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any, get_type_hints

import msgspec

from duebell.client import wire


class Arguments:
    """The parameters after `run`. Each method raises TypeError for what does not fit them."""

    def __init__(self, function: Callable[..., object], job: str) -> None:
        self._function, self._job = function, job
        run, *self.parameters = [*inspect.signature(function).parameters.values()] or [_NO_RUN]
        if run.kind not in (run.POSITIONAL_ONLY, run.POSITIONAL_OR_KEYWORD):
            raise TypeError(f"{job} must take the run first: def {job}(run, ...).")
        for each in self.parameters:
            if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                raise TypeError(f"{job} is given its arguments by name, so it cannot take {each}.")

    def write(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Reading them back here shows a mistake now, not when the job is due."""
        try:
            plain: dict[str, Any] = msgspec.to_builtins(
                given, str_keys=True, order="deterministic", enc_hook=_write_model
            )
        except TypeError as error:
            raise TypeError(f"The arguments of {self._job} cannot be stored: {error}.") from None
        self.read(plain)
        return plain

    def read(self, plain: object) -> dict[str, Any]:
        try:
            values = msgspec.structs.asdict(self._decoder.decode(wire.encode(plain)))
        except msgspec.ValidationError as error:
            raise TypeError(f"The arguments do not fit {self._job}: {error}.") from None
        return {name: value for name, value in values.items() if value is not msgspec.UNSET}

    @cached_property
    def _decoder(self) -> msgspec.json.Decoder[Any]:
        """Made on first use, since an annotation may name a class that is defined after the job."""
        written = {
            each.name: each.annotation for each in self.parameters if each.annotation is not each.empty
        }
        names = getattr(inspect.unwrap(self._function), "__globals__", {})
        hints = get_type_hints(SimpleNamespace(__annotations__=written), names, include_extras=True)
        fields: list[Any] = [
            (each.name, hints.get(each.name, Any), *([] if each.default is each.empty else [msgspec.UNSET]))
            for each in self.parameters
        ]
        shape = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        return msgspec.json.Decoder(shape, dec_hook=_read_model)


_NO_RUN = inspect.Parameter("run", inspect.Parameter.KEYWORD_ONLY)


def _write_model(value: Any) -> object:
    """Pydantic's models are known by their methods, since the SDK does not depend on it."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"JSON has no {type(value).__name__}. Pass its id, or a dataclass")
    return value.model_dump(mode="json", by_alias=True)


def _read_model(shape: Any, plain: object) -> object:
    if not hasattr(shape, "model_validate_json"):
        raise TypeError(f"{shape} cannot be read from JSON")
    return shape.model_validate_json(msgspec.json.encode(plain))
