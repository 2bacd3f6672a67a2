"""The API names the field at fault. Someone at a terminal typed a flag, and needs to hear of that."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from duebell.definition.fields import FIELDS
from duebell.definition.settings import SECTIONS

if TYPE_CHECKING:
    from duebell.client.models import FieldError

# Any other field's flag is its own name.
_FLAGS = {
    **{path: field.flag for path, field in FIELDS.items() if path != "endpoint"},
    "allowedDestinations": "--allow",
    "from": "--since",
    "headers": "--header",
    "scopes": "--scope",
    "secretHeaders": "--secret-header",
    "to": "--until",
}
# Each of their fields has a flag of its own.
_GROUPS = ("auth", "clientCertificate", "holidays", "limits")


def flag_faults(errors: Iterable["FieldError"], flags: Collection[str]) -> list[str]:
    """One line for each error, or none unless each is the fault of one of `flags`."""

    def respell(word: re.Match[str]) -> str:
        return flag if (flag := _flag_for(word[0])) in flags else word[0]

    lines = []
    for error in errors:
        field, _, inner = error.pointer.removeprefix("/").partition("/")
        if field in _GROUPS and inner not in ("", "certificate"):
            field = inner
        flag = _flag_for(f"{field}.{inner}" if field in SECTIONS else field)
        if field == "expiresAt" and flag not in flags:  # a key's
            flag = "--expires"
        if flag not in flags:
            return []
        detail = re.sub(r"(?<!['\w])[a-z]+([A-Z][a-z]+)+", respell, error.detail)
        lines.append(f"Invalid value for {flag}: {detail}")
    return lines


def _flag_for(field: str) -> str:
    return _FLAGS.get(field) or "--" + re.sub("(?=[A-Z])", "-", field.removesuffix("Seconds")).lower()
