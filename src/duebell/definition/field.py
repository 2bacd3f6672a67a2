"""How one field of a definition is described."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

# `time` is an instant or a local time; `seconds` and `count` are whole numbers; `switch` is true or false.
Type = Literal[
    "text", "key", "url", "time", "instant", "seconds", "count", "choice", "switch", "labels", "json"
]

REPEATING = ("cron", "everySeconds")
ONE_SHOT = ("at", "delaySeconds")
# A definition has exactly one of these fields.
KINDS = (*REPEATING, *ONE_SHOT)


class DefaultWhen(NamedTuple):
    """Another default, for when the setting at `path`, which must be declared earlier, has `value`."""

    path: str
    value: Any
    default: Any


@dataclass(frozen=True)
class Field:
    path: str  # as the API spells it, such as `retry.maxAttempts`
    type: Type
    label: str
    help: str
    least: int = 0
    most: int | None = None  # the highest number, or the most characters of a text
    choices: tuple[str, ...] = ()
    default: Any = None
    one_shot_default: Any = None  # where it differs
    default_when: DefaultWhen | None = None
    only_with: tuple[str, ...] = KINDS
    decides_times: bool = False  # so a preview takes it
    flag_name: str | None = None  # where the command line's flag is not simply its name

    @cached_property
    def section(self) -> str:
        """Empty at the top level."""
        return self.path.rpartition(".")[0]

    @cached_property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def python_name(self) -> str:
        return re.sub("(?=[A-Z])", "_", self.name).lower()

    @property
    def argument(self) -> str:
        """The SDK's keyword, which takes a timedelta too and so names no unit."""
        return self.python_name.removesuffix("_seconds")

    @property
    def flag(self) -> str:
        return self.flag_name or f"--{self.argument.replace('_', '-')}"

    @property
    def explanation(self) -> str:
        """The help, and the defaults in words."""
        defaults = [str(self.default)] if self.default else []
        if self.one_shot_default is not None:
            defaults.append(f"{self.one_shot_default} for a one-shot")
        if when := self.default_when:
            defaults.append(f"{when.default} when {when.path} is {when.value}")
        return f"{self.help} By default {', or '.join(defaults)}." if defaults else self.help

    def value_in(self, body: dict[str, Any]) -> Any:
        """None if a request body lacks it."""
        return ((body.get(self.section) or {}) if self.section else body).get(self.name)

    def set_in(self, body: dict[str, Any], value: Any) -> None:
        (body.setdefault(self.section, {}) if self.section else body)[self.name] = value


class DefinitionError(ValueError):
    """A definition that cannot be used. `path` is the field at fault, or empty when no one field is."""

    def __init__(self, path: str, detail: str) -> None:
        super().__init__(detail)
        self.path = path
        self.detail = detail
