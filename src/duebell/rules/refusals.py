"""Reasons to turn a request down. Whoever raises one has changed nothing."""

from typing import Literal, NamedTuple

Code = Literal[
    "invalid_request",
    "unauthenticated",
    "forbidden",
    "quota_exceeded",
    "not_found",
    "method_not_allowed",
    "state_conflict",
    "revision_mismatch",
    "too_large",
    "idempotency_mismatch",
    "rate_limited",
    "unavailable",
]


class FieldError(NamedTuple):
    pointer: str
    detail: str


class Refusal(Exception):
    def __init__(self, code: Code, detail: str, errors: tuple[FieldError, ...] = ()) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.errors = errors


def invalid(pointer: str, detail: str) -> Refusal:
    return invalid_fields([FieldError(pointer, detail)])


def invalid_fields(errors: list[FieldError]) -> Refusal:
    named = (
        f"{pointer[1:].replace('/', '.')}: {detail}" if pointer else detail for pointer, detail in errors
    )
    return Refusal("invalid_request", " ".join(named), tuple(errors))
