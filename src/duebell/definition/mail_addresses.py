"""Who a mail may be sent to. Each check raises ValueError with the fix."""

import re
from collections.abc import Sequence

MOST_RECIPIENTS = 20
LONGEST_ADDRESS = 254

_LONGEST_LIST = 8192
_ADDRESS = re.compile(r"([\w+'=&/-]+(?:\.[\w+'=&/-]+)*)@([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)", re.ASCII)
_WITH_NAME = re.compile(r"[^<>@]*<([^<>]*)>")
_QUOTED_NAME = re.compile(r'"[^"]*"\s*(?=<)')


def check_mail_address(text: str) -> str:
    """The bare address, with its domain in lower case."""
    text = text.strip()
    if named := _WITH_NAME.fullmatch(text):
        text = named[1].strip()
    address = _ADDRESS.fullmatch(text) if len(text) <= LONGEST_ADDRESS else None
    if address is None:
        raise ValueError(
            f"{text[:60]!r} is not a mail address. Write it like ops@example.com, in ASCII, "
            "with commas between addresses."
        )
    return f"{address[1]}@{address[2].lower()}"


def check_mail_addresses(texts: Sequence[str]) -> list[str]:
    """Each once. A text may hold several, as a mail program lists them."""
    whole = ",".join(texts)
    if len(whole) > _LONGEST_LIST:
        raise ValueError(
            f"This is too long. Give at most {MOST_RECIPIENTS} addresses, or use a mailing list."
        )
    addresses: dict[str, str] = {}
    for text in re.split(r"[,;\r\n]", _QUOTED_NAME.sub("", whole)):
        if text.strip():
            address = check_mail_address(text)
            addresses.setdefault(address.lower(), address)
    if not addresses:
        raise ValueError("Give at least one mail address.")
    if len(addresses) > MOST_RECIPIENTS:
        raise ValueError(f"Give at most {MOST_RECIPIENTS} addresses, or use a mailing list.")
    return list(addresses.values())
