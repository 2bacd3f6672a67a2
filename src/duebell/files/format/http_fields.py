"""The URLs and headers that an endpoint can have. No message repeats a value, which may be a secret."""

import re
from urllib.parse import urlsplit

from duebell.rules.endpoints.urls import VALUE_NAME, origin, value_names

_LONGEST_URL = 2048
_LONGEST_HEADER_NAME = 128
_LONGEST_HEADER_VALUE = 8192
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:.]+:[0-9a-f:.]*")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_RESERVED_HEADER = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|expect|(webhook|duebell)-.*", re.I
)


def check_url(url: str) -> str:
    """A URL that is sent as it stands."""
    if "${" in url:
        raise ValueError("can hold ${NAME} only under endpoints, beside secretValues. Name an endpoint here.")
    return check_endpoint_url(url)


def check_endpoint_url(url: str) -> str:
    """A URL whose path and query may hold ${NAME}."""
    if not re.match(r"https?://", url, re.I):
        raise ValueError("must begin with http:// or https://.")
    if "${" in origin(url):
        raise ValueError("can hold ${NAME} only in its path and query. Write the host in full.")
    if "#" in url:
        raise ValueError("has a #fragment, which is never sent. Remove it, or write # as %23.")
    _check_length(url, _LONGEST_URL)
    if not re.fullmatch(r"[!-~]+", url):
        raise ValueError("must be ASCII and percent-encoded: write a space as %20, and a host name as xn--.")
    try:
        parts = urlsplit(url)
        has_address = bool(_HOST.fullmatch(parts.hostname or "")) and parts.port != 0
    except ValueError:
        has_address = False
    if not has_address:
        raise ValueError("needs a valid host and port, as in https://example.com:8443/path.")
    if "@" in parts.netloc:
        raise ValueError("holds credentials. Move them to an Authorization header under secretHeaders.")
    return url


def check_value_name(name: str) -> str:
    if not re.fullmatch(VALUE_NAME, name):
        raise ValueError("is not a name for a secret value. Use letters, digits and underscores.")
    return name


def check_secret_value(value: str, url: str, name: str) -> str:
    """What is to stand for ${name} in the URL."""
    _check_length(value, _LONGEST_URL)
    if not re.fullmatch(r"[!-~]+", value) or "#" in value:
        raise ValueError("is sent in a URL as it stands. Percent-encode its spaces, # and non-ASCII.")
    if "?" in value and name in value_names(url.partition("?")[0]):
        raise ValueError("holds a ?, which would end the URL's path. Write it as %3F.")
    return value


def check_header_name(name: str) -> str:
    _check_length(name, _LONGEST_HEADER_NAME)
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("is not a header name. Use letters, digits and hyphens.")
    if _RESERVED_HEADER.fullmatch(name):
        raise ValueError("is a header that Duebell sets itself. Remove it.")
    return name


def check_header_value(value: str) -> str:
    if not re.fullmatch(r"[\t -~]*", value):
        raise ValueError("holds a line end or a character outside printable ASCII. Remove or encode it.")
    _check_length(value, _LONGEST_HEADER_VALUE)
    return value


def _check_length(text: str, longest: int) -> None:
    if len(text) > longest:
        raise ValueError(f"has more than {longest:,} characters. Shorten it.")
