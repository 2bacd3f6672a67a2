"""A secret in a file: text around `${VARIABLE}` or `${base64:VARIABLE}`.

`$$` is a dollar sign.
"""

import re
from base64 import b64encode
from collections.abc import Mapping

SECRET_FIELDS = ("secretHeaders", "secretValues")

_REFERENCE = re.compile(r"\$\$|\$\{(base64:)?([A-Za-z_][A-Za-z0-9_]*)\}")


def variables_in(template: str) -> list[str]:
    return [name for _, name in _REFERENCE.findall(template) if name]


def check_template(template: str) -> str:
    if "$" in _REFERENCE.sub("", template):
        raise ValueError("has a stray $. Write a variable as ${NAME}, and a dollar sign as $$.")
    if not variables_in(template):
        raise ValueError("must take its secret from an environment variable, as in Bearer ${API_TOKEN}.")
    return template


def fill_template(template: str, environment: Mapping[str, str]) -> str:
    def fill(reference: re.Match[str]) -> str:
        if not reference[2]:
            return "$"
        # A variable filled from a file often ends in a line end.
        value = environment[reference[2]].strip("\r\n")
        return b64encode(value.encode(errors="surrogateescape")).decode() if reference[1] else value

    return _REFERENCE.sub(fill, template).strip()
