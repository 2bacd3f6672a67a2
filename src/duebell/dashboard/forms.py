"""Read what people type into forms, and put each complaint beside its field."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from duebell.rules.refusals import FieldError, Refusal, invalid_fields
from duebell.service.requests.json_values import decode_json

Reader = Callable[[str], Any]

_LONGEST_INDENTED = 16_384
_WHOLE = re.compile(r"[0-9]{1,12}|[0-9]{1,3}([, ][0-9]{3}){1,3}")


@dataclass
class Form:
    """What a form shows. The error under "" concerns no one field."""

    values: Mapping[str, str]
    errors: dict[str, str] = field(default_factory=dict)

    @classmethod
    def refused(cls, values: Mapping[str, str], refusal: Refusal) -> "Form":
        """Fields are named by their path in the request, as `retry.maxAttempts`."""
        if refusal.code not in (
            "invalid_request",
            "state_conflict",
            "forbidden",
            "not_found",
            "quota_exceeded",
        ):
            raise refusal
        form = cls(values)
        for pointer, detail in refusal.errors or [FieldError("", refusal.detail)]:
            path = pointer[1:].replace("/", ".")
            name = next((each for each in (path, path.partition(".")[0]) if each in values), "")
            part = path.removeprefix(name).lstrip(".")
            form.errors.setdefault(name, f"{part}: {detail}" if part else detail)
        return form

    def mark_the_rest(
        self, check: Callable[[Mapping[str, str]], object], stand_ins: Mapping[str, str]
    ) -> None:
        """A check stops at its first complaints, so it is repeated with those fields mended."""
        while True:
            mended = {name: stand_ins.get(name, "") for name in self.errors}
            try:
                check({**self.values, **mended})
            except Refusal as refusal:
                found = Form.refused(self.values, refusal).errors
                if more := {name: found[name] for name in found.keys() - mended.keys() - {""}}:
                    self.errors |= more
                    continue
            return

    def without_secrets(self, names: Collection[str]) -> "Form":
        """For showing it again."""
        errors = dict(self.errors)
        for name in names:
            if self.values.get(name, "").strip():
                errors[name] = (
                    f"{errors.get(name, '')} Secret values are never shown, so enter these again.".strip()
                )
        return Form({**self.values, **dict.fromkeys(names, "")}, errors)

    def has_any(self, names: Iterable[str]) -> bool:
        return any(self.values.get(name) or name in self.errors for name in names)


def read_fields(values: Mapping[str, str], readers: Mapping[str, Reader]) -> dict[str, Any]:
    """An empty field reads as None. A reader raises ValueError with the fix."""
    found, errors = {}, []
    for name, reader in readers.items():
        text = values.get(name, "").strip()
        try:
            found[name] = reader(text) if text else None
        except ValueError as error:
            errors.append(FieldError("/" + name.replace(".", "/"), str(error)))
    if errors:
        raise invalid_fields(errors)
    return found


def is_untouched(typed: str, shown: str) -> bool:
    """Browsers rewrite line ends, which is no edit."""
    return re.split(r"\r\n?|\n", typed.strip()) == re.split(r"\r\n?|\n", shown.strip())


def whole_number(text: str) -> int:
    if not _WHOLE.fullmatch(text):
        raise ValueError("Write a whole number.")
    return int(re.sub("[, ]", "", text))


def signed_number(text: str) -> int:
    if text.startswith(("-", "\N{MINUS SIGN}")):
        return -whole_number(text[1:])
    return whole_number(text.removeprefix("+"))


def words(text: str) -> list[str]:
    """Separated by spaces, line ends, commas or semicolons."""
    return re.findall(r"[^\s,;]+", text)


def json_value(text: str) -> Any:
    try:
        return decode_json(text)
    except (RecursionError, ArithmeticError):
        raise ValueError("This nests too deeply, or holds a number that is out of range.") from None
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        raise ValueError(
            f'This is not JSON: {cause}. Text needs double quotes, as in {{"a": "b"}}.'
        ) from None


def json_text(stored: bytes | msgspec.Raw) -> str:
    """Indented, unless that would make it unwieldy. Numbers keep every digit."""
    compact = bytes(stored).decode()
    indented = msgspec.json.format(compact)
    return indented if len(indented) <= _LONGEST_INDENTED else compact


def pairs(separator: str) -> Reader:
    """One name and value to a line. Complaints never quote the line, which may be a secret."""

    def read(text: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for number, line in enumerate(text.split("\n"), 1):
            name, joint, value = (part.strip() for part in line.partition(separator.strip()))
            if name and not joint:
                raise ValueError(f"Write line {number} as name{separator}value.")
            if name in found:
                raise ValueError(f"Line {number} repeats an earlier name. Keep one.")
            if joint:
                found[name] = value
        return found

    return read


def pairs_text(found: Mapping[str, str], separator: str) -> str:
    return "\n".join(f"{name}{separator}{value}" for name, value in found.items())
