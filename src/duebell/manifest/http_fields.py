"""The URLs and headers that an endpoint can have. No message repeats a value, which may be a secret."""

import re
from urllib.parse import urlsplit

_URL_CHARACTERS = re.compile(r"(?:[A-Za-z0-9._~:/?@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})*")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_RESERVED_HEADER = re.compile(r"host|content-length|transfer-encoding|connection|(webhook|duebell)-.*", re.I)


def check_url(url: str) -> str:
    if not re.match(r"https?://", url, re.I):
        raise ValueError("must begin with http:// or https://.")
    if "${" in url:
        raise ValueError("cannot use ${VARIABLE}, which works only in secretHeaders. Write it in full.")
    if "#" in url:
        raise ValueError("has a #fragment, which is never sent. Remove it, or write # as %23.")
    if not _URL_CHARACTERS.fullmatch(url):
        raise ValueError("must be ASCII and percent-encoded: write a space as %20, and a host name as xn--.")
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        has_address = False
    if not has_address:
        raise ValueError("needs a valid host and port, as in https://example.com:8443/path.")
    if "@" in parts.netloc:
        raise ValueError("holds credentials. Move them to an Authorization header under secretHeaders.")
    return url


def check_header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("is not a header name. Use letters, digits and hyphens.")
    if _RESERVED_HEADER.fullmatch(name):
        raise ValueError("is a header that Duebell sets itself. Remove it.")
    return name


def check_header_value(value: str) -> str:
    if not re.fullmatch(r"[\t -~]*", value):
        raise ValueError("holds a line end or a character outside printable ASCII. Remove or encode it.")
    return value
