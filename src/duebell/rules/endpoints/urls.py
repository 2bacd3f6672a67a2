"""An endpoint's URL: its origin, when two are the same, and the `${NAME}` that stand for secret values."""

import re
from collections.abc import Mapping

from duebell.definition.http_fields import VALUE_NAME

_PLACEHOLDER = re.compile(rf"\$\{{({VALUE_NAME})\}}")
_ORIGIN = re.compile(r"[^/]*//[^/?]*")
_DEFAULT_PORT = re.compile(r"(http://.*):(?:0*80)?|(https://.*):(?:0*443)?")


def origin(url: str) -> str:
    """The scheme, host and port, as they were written."""
    found = _ORIGIN.match(url)
    return found[0] if found else ""


def normal_url(url: str) -> str:
    """One spelling for all URLs that make the same request. Path and query are sent as given."""
    written = origin(url)
    lowered = written.lower()
    if default := _DEFAULT_PORT.fullmatch(lowered):
        lowered = default[1] or default[2]
    return f"{lowered}/{url[len(written) :].removeprefix('/')}"


def value_names(url: str) -> list[str]:
    return _PLACEHOLDER.findall(url)


def fill_url(url: str, values: Mapping[str, str]) -> str:
    """A name with no value is sent as written: URLs stored before there were secret values may hold one."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), url)


def text_around_names(text: str) -> list[str]:
    return [piece for piece in _PLACEHOLDER.split(text)[::2] if piece]
