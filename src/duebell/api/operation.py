"""One operation of the API. Its use case's signature says what it takes and answers."""

from collections.abc import Awaitable, Callable
from inspect import signature
from typing import Any, Literal, get_type_hints

from duebell.rules.projects import Scope
from duebell.service.requests.validation import Input

MEBIBYTE = 1024 * 1024


class Operation:
    def __init__(
        self,
        id: str,
        route: str,
        summary: str,
        use_case: Callable[..., Awaitable[Any]],
        needs: Scope | Literal["admin", "its URL"] | None,
        statuses: tuple[int, ...] = (200,),
        max_body: int = MEBIBYTE,
        waits: bool = False,
    ) -> None:
        """`statuses` starts with the usual one, and leaves out those that every operation can give.

        Beside the caller, the use case may take the path's parameter, `if_match`, and `request`: the query of
        a GET, or the body of anything else. Beside a body, the query is `query`. A body with a default
        may be left out.
        """
        self.id = id
        self.method, self.path = route.split()
        self.summary = summary
        self.use_case = use_case
        self.needs = needs
        self.statuses = statuses
        self.max_body = max_body
        self.waits = waits  # for something to hand over, so it must end when the client hangs up
        hints = get_type_hints(use_case)
        self.input: type[Input] | None = hints.get("request")
        request = signature(use_case).parameters.get("request")
        self.needs_body = request is not None and request.default is request.empty
        self.query: type[Input] | None = hints.get("query")
        self.answer: type = hints["return"]
        self.takes_if_match = "if_match" in hints
        # One that writes also keeps a receipt.
        self.writes = self.method != "GET" and needs not in (None, "its URL") and not waits
