"""What the SDK raises."""

from collections.abc import Sequence

from duebell.client.models import FieldError


class DuebellError(Exception):
    """`code` is the API's, or `unreachable` or `bad_response`. `status` is None if nothing answered."""

    def __init__(
        self, code: str, detail: str, status: int | None = None, errors: Sequence[FieldError] = ()
    ) -> None:
        super().__init__(code, detail, status, errors)  # all of them, so that it survives pickling
        self.code = code
        self.detail = detail
        self.status = status
        self.errors = errors

    def __str__(self) -> str:
        return self.detail


class VerificationError(Exception):
    """A call that Duebell did not sign, or signed too long ago."""


def invalid(detail: str) -> DuebellError:
    return DuebellError("invalid_request", detail)
