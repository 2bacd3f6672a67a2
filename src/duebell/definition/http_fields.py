"""The URL, headers and limits of an endpoint. No message repeats a value, which may be a secret."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field
from yarl import URL

LONGEST_URL = 2048
MOST_HEADERS = 32
VALUE_NAME = "[A-Za-z_][A-Za-z0-9_]*"

_VISIBLE_ASCII = re.compile(r"[!-~]+")

_LONGEST_HEADER_NAME = 128
_LONGEST_HEADER_VALUE = 8192
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:.]+:[0-9a-f:.]*", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")
_RESERVED_HEADERS = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|expect|webhook-.*|duebell-.*", re.IGNORECASE
)
_BAD_ADDRESS = "The host or port is not valid. Write https://HOST[:PORT]/PATH."


def check_url(text: str) -> str:
    _check_length(text, LONGEST_URL)
    text = text.strip()
    if not text.lower().startswith(("http://", "https://")):
        raise ValueError("Start the URL with https:// or http://.")
    if not _VISIBLE_ASCII.fullmatch(text):
        raise ValueError(
            "Percent-encode spaces and other special characters, and write the host in punycode."
        )
    if "#" in text:
        raise ValueError("A fragment is never sent. Remove it, or write # as %23.")
    authority = text.split("/")[2].partition("?")[0]
    if "@" in authority:
        raise ValueError("Remove the credentials from the URL, and send them in secretHeaders.")
    if "${" in authority:
        raise ValueError("${NAME} may stand only in the path and query. Write the host and port in full.")
    try:
        url = URL(text, encoded=True)
        host, port = url.raw_host, url.port
    except ValueError:
        raise ValueError(_BAD_ADDRESS) from None
    if not host or not _HOST.fullmatch(host) or not port:
        raise ValueError(_BAD_ADDRESS)
    return text


def check_plain_url(text: str) -> str:
    """A URL with no secret values beside it."""
    if "${" in text:
        raise ValueError("Only an endpoint's URL can hold ${NAME}. Define an endpoint, with secretValues.")
    return check_url(text)


def check_secret_value(value: str) -> str:
    _check_length(value, LONGEST_URL)
    value = value.strip(" ")
    if not _VISIBLE_ASCII.fullmatch(value) or "#" in value:
        raise ValueError("A value is sent as given. Fill it in, and percent-encode spaces, # and non-ASCII.")
    return value


def check_path_value(value: str) -> str:
    """A secret value that stands in the URL's path."""
    if "?" in value:
        raise ValueError("The value stands in the path, which a ? would end. Write it as %3F.")
    return value


def _check_value_name(name: str) -> str:
    if not re.fullmatch(VALUE_NAME, name):
        raise ValueError("Use letters, digits and underscores, not starting with a digit, as in API_TOKEN.")
    return name


def check_header_name(name: str) -> str:
    _check_length(name, _LONGEST_HEADER_NAME)
    name = name.strip(" ")
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("A header's name takes letters, digits and dashes, with no spaces or line breaks.")
    if _RESERVED_HEADERS.fullmatch(name):
        raise ValueError("Duebell controls this header itself. Remove it.")
    return name


def check_header_value(value: str) -> str:
    _check_length(value, _LONGEST_HEADER_VALUE)
    if not _HEADER_VALUE.fullmatch(value):
        raise ValueError("A header's value must be printable ASCII with no line breaks. Encode it first.")
    return value.strip()


def _check_length(text: str, longest: int) -> None:
    if len(text) > longest:
        raise ValueError(f"This is too long. Keep it within {longest:,} characters.")


# The lengths stand here too, so that JSON Schema shows them.
Url = Annotated[
    str, Field(max_length=LONGEST_URL, examples=["https://example.com/hook"]), AfterValidator(check_url)
]
HeaderName = Annotated[str, Field(max_length=_LONGEST_HEADER_NAME), AfterValidator(check_header_name)]
HeaderValue = Annotated[str, Field(max_length=_LONGEST_HEADER_VALUE), AfterValidator(check_header_value)]
ValueName = Annotated[str, Field(max_length=128), AfterValidator(_check_value_name)]
SecretValue = Annotated[str, Field(max_length=LONGEST_URL), AfterValidator(check_secret_value)]
MaxConcurrency = Annotated[int, Field(ge=1, le=10_000)]
MaxPerSecond = Annotated[int, Field(ge=1, le=100_000)]
