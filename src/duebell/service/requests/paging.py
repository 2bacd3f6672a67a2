"""List queries and their opaque cursors."""

import base64
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from duebell.definition.models import InstantText
from duebell.definition.text import NAME_PATTERN
from duebell.rules.refusals import invalid
from duebell.service.answers.documents import Page
from duebell.service.requests.validation import Input

Record = TypeVar("Record")
Document = TypeVar("Document")

_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d{1,20})?) (?=\d\d(?::?\d\d)?$)")


def _split_commas(values: Any) -> Any:
    listed = [values] if isinstance(values, str) else values
    if not isinstance(listed, list) or not all(isinstance(value, str) for value in listed):
        return values
    return [part for value in listed for part in value.split(",") if part.strip()]


# A filter's choices may be repeated, or separated by commas.
COMMAS = BeforeValidator(_split_commas)
# An offset's + that was not percent-encoded arrives as a space.
QueryInstant = Annotated[InstantText, AfterValidator(lambda text: _LOST_PLUS.sub(r"\1+", text))]


class ListQuery(Input):
    model_config = ConfigDict(strict=False)

    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    cursor: str | None = Field(None, description="The `nextCursor` of the page before.")

    def after(self, pattern: str = NAME_PATTERN) -> str | None:
        if not self.cursor:
            return None
        try:
            position = base64.urlsafe_b64decode(self.cursor + "==").decode()
        except ValueError:
            position = ""
        if not re.fullmatch(pattern, position):
            raise invalid(
                "/cursor", "This is not a cursor of this list. Send nextCursor as it came, or none."
            )
        return position

    def page(
        self,
        found: list[Record],
        view: Callable[[Record], Document],
        position: Callable[[Record], str],
        stopped_at: str | None = None,
    ) -> Page[Document]:
        """There is another page if `found` has one more record than the limit, or the search stopped."""
        shown = found[: self.limit]
        last = position(shown[-1]) if len(found) > self.limit else stopped_at
        cursor = base64.urlsafe_b64encode(last.encode()).decode().rstrip("=") if last else None
        return {"items": [view(record) for record in shown], "nextCursor": cursor}
