"""Secrets that stand in the clear in an endpoint, which a diff and an export must not pass on."""

import glob
from collections.abc import Callable
from fnmatch import fnmatchcase

from duebell.files.applying.definitions import Difference
from duebell.files.format.likely_secrets import is_secret_name, secret_spans
from duebell.rules.endpoints.urls import fill_url, origin, value_names

MASK = "***"


def replace_secrets(url: str, replacement: Callable[[], str]) -> str:
    """`replacement` is called for each part that looks like a secret, from left to right."""
    replaced, position = "", 0
    for start, end in secret_spans(url):
        replaced += url[position:start] + replacement()
        position = end
    return replaced + url[position:]


def masked_url(url: str) -> str:
    return replace_secrets(url, lambda: MASK)


def masked(change: Difference, secret_headers: list[str]) -> Difference:
    """A change to an endpoint as it may be shown. What the change makes a secret was one before, too."""
    field, old, new = change
    header = field.partition("headers.")[2].lower()
    if field == "url":
        gains_secrets = old and len(value_names(new)) > len(value_names(old))
        old = f"{origin(old)}/{MASK}" if gains_secrets else old and masked_url(old)
        new = masked_url(new)
    elif field == "headers":
        new = {name: MASK if is_secret_name(name) else value for name, value in new.items()}
    elif is_secret_name(header) or header in map(str.lower, secret_headers):
        old, new = old and MASK, new and MASK
    return Difference(field, old, new)


def fits(url: str, template: str) -> bool:
    """Whether some values for the template's ${NAME} would give this URL."""
    return fnmatchcase(url, fill_url(glob.escape(template), dict.fromkeys(value_names(template), "?*")))
