"""What names, labels and free text may hold. Each check raises ValueError with the fix."""

import re

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._:@-]{0,199}$"
NAME_RULE = "Use 1 to 200 of A-Z a-z 0-9 . _ : @ - and start with a letter or digit."
LONGEST_DESCRIPTION = 1000
MOST_LABELS = 16
LONGEST_LABEL_NAME = 128
LONGEST_LABEL_VALUE = 256

_NAME = re.compile(NAME_PATTERN)


def is_name(text: str) -> bool:
    """Whether it could be a key, a name or an id. Anything else is never sent to the database."""
    return _NAME.fullmatch(text) is not None


def check_name(text: str, id_prefix: str) -> str:
    if not is_name(text):
        raise ValueError(NAME_RULE)
    if text.startswith(id_prefix):
        raise ValueError(f"Only ids start with {id_prefix}; choose another beginning.")
    return text


def check_no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("Remove the NUL character.")
    return text


def check_label_name(name: str) -> str:
    if "=" in name:
        raise ValueError("A label's name cannot contain =, which filters use to separate it from the value.")
    return check_no_nul(name)
