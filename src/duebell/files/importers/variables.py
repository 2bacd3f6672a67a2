"""The environment that a command runs in, as far as the input tells."""

import re
from dataclasses import dataclass, field

from duebell.files.importers.jobs import Credential

# A value that the input does not hold travels as NUL, name, NUL: no real argument can contain NUL.
UNKNOWN = re.compile(r"\0([^\0]+)\0")


def unknown(name: str) -> str:
    return f"\0{name}\0"


@dataclass
class Variables:
    values: dict[str, str] = field(default_factory=dict)
    # Variables filled from a store of secrets.
    stored: dict[str, Credential] = field(default_factory=dict)
    # Begins the name of a secret that the input does not set, where one name may mean several secrets.
    scope: str = ""

    def expand(self, name: str) -> str:
        return self.values.get(name, unknown(name))
