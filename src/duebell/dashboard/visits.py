"""One request from a signed-in browser, and the answers that a page can give."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

from starlette.requests import Request

from duebell.dashboard.clock import Clock
from duebell.service.requests.caller import Caller
from duebell.store.queries.installation import Moment

_PREFIX = re.compile(r"(/[A-Za-z0-9._~-]+)+/?")


class View(NamedTuple):
    template: str
    context: Mapping[str, Any]
    status: int = 200


class Redirect(NamedTuple):
    """To a path without its first slash. `done` names the notice to show there."""

    path: str
    done: str | None = None
    how_many: int | None = None

    def location(self, root: str) -> str:
        query = {
            name: value for name, value in (("done", self.done), ("n", self.how_many)) if value is not None
        }
        joint = "&" if "?" in self.path else "?"
        return root + self.path + (joint + urlencode(query) if query else "")


def root_of(request: Request) -> str:
    """What leads from this page to the dashboard's root. Relative, so a proxy needs no configuration."""
    prefix = request.headers.get("x-forwarded-prefix", "")
    if _PREFIX.fullmatch(prefix):  # then the root page also works without its closing slash
        return prefix.rstrip("/") + "/"
    depth: int = request.scope["raw_path"].count(b"/") - 1
    return "../" * depth or "./"


@dataclass(frozen=True)
class Visit:
    request: Request
    caller: Caller
    moment: Moment
    clock: Clock
    token: str  # for its forms
    place: str  # where its pages are, from the root: empty, or inside a project that the admin has entered
    form: dict[str, str] = field(default_factory=dict)

    @property
    def ref(self) -> str:
        return str(self.request.path_params["ref"])

    def query(self, *names: str) -> dict[str, str]:
        """Those of these parameters that are filled in."""
        given = self.request.query_params
        return {name: text for name in names if (text := given.get(name, "").strip())}

    def same_page(self, **changes: str | None) -> str:
        """A link to this page with some parameters changed, or removed with None."""
        query = {**self.request.query_params, "done": None, "n": None, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})
