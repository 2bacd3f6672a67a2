"""What a request may say about an endpoint."""

import re
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field
from yarl import URL

from duebell.rules.endpoints.urls import VALUE_NAME, origin
from duebell.service.requests.validation import NAME_PATTERN, WHOLE, Description, Input, name_rule

_VISIBLE_ASCII = re.compile(r"[!-~]+")
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f:.]+:[0-9a-f:.]*", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")
_RESERVED_HEADERS = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|expect|webhook-.*|duebell-.*", re.IGNORECASE
)


def _url(text: str) -> str:
    text = text.strip()
    if not text.lower().startswith(("http://", "https://")):
        raise ValueError("Start the URL with https:// or http://.")
    if not _VISIBLE_ASCII.fullmatch(text):
        raise ValueError(
            "Percent-encode spaces and other special characters, and write the host in punycode."
        )
    if "${" in origin(text):
        raise ValueError("${NAME} may stand only in the path and query. Write the host and port in full.")
    if "#" in text:
        raise ValueError("A fragment is never sent. Remove it, or write # as %23.")
    try:
        url = URL(text, encoded=True)
        host, port, authority = url.raw_host, url.port, url.raw_authority
    except ValueError:
        raise ValueError("The host or port is not valid. Write https://HOST[:PORT]/PATH.") from None
    if "@" in authority or "@" in text.split("/")[2].partition("?")[0]:
        raise ValueError("Remove the credentials from the URL, and send them in secretHeaders.")
    if not host or not _HOST.fullmatch(host) or not port:
        raise ValueError("The host or port is not valid. Write https://HOST[:PORT]/PATH.")
    return text


def _header_name(name: str) -> str:
    name = name.strip(" ")
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("A header's name takes letters, digits and dashes, with no spaces or line breaks.")
    if _RESERVED_HEADERS.fullmatch(name):
        raise ValueError("Duebell controls this header itself. Remove it.")
    return name


def _header_value(value: str) -> str:
    if not _HEADER_VALUE.fullmatch(value):
        raise ValueError("A header's value must be printable ASCII with no line breaks. Encode it first.")
    return value.strip()


def _value_name(name: str) -> str:
    if not re.fullmatch(VALUE_NAME, name):
        raise ValueError("Use letters, digits and underscores, not starting with a digit, as in API_TOKEN.")
    return name


def _secret_value(value: str) -> str:
    value = value.strip(" ")
    if not _VISIBLE_ASCII.fullmatch(value) or "#" in value:
        raise ValueError("A value is sent as given. Fill it in, and percent-encode spaces, # and non-ASCII.")
    return value


Url = Annotated[str, Field(max_length=2048, examples=["https://example.com/hook"]), AfterValidator(_url)]
HeaderName = Annotated[str, Field(max_length=128), AfterValidator(_header_name)]
HeaderValue = Annotated[str, Field(max_length=8192), AfterValidator(_header_value)]
Headers = Annotated[dict[HeaderName, HeaderValue], Field(max_length=32)]
ValueName = Annotated[str, Field(max_length=128), AfterValidator(_value_name)]
SecretValue = Annotated[str, Field(max_length=2048), AfterValidator(_secret_value)]
SecretValues = Annotated[dict[ValueName, SecretValue], Field(max_length=32)]


class EndpointFields(Input):
    name: Annotated[str, Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("ep_")] | None = Field(
        None, description="Your own name for the endpoint, unique in the project."
    )
    description: Description | None = None
    headers: Headers | None = None
    secret_headers: Headers | None = Field(None, description="Like `headers`, but only the names read back.")
    secret_values: SecretValues | None = Field(
        None, description="What each `${NAME}` in the url's path and query stands for. Only names read back."
    )
    max_concurrency: Annotated[int, Field(ge=1, le=10_000), WHOLE] | None = None
    max_per_second: Annotated[int, Field(ge=1, le=100_000), WHOLE] | None = None
    circuit_breaker: bool | None = None


class EndpointInput(EndpointFields):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"url": "https://example.com/mail", "maxPerSecond": 100}]}
    )

    url: Url


class EndpointPatch(EndpointFields):
    """A field left out stays as it is, and null restores its default. Header maps are replaced whole."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"maxConcurrency": 20}]})

    url: Url | None = None
