"""What a request may say about an endpoint."""

import re
from base64 import b64decode, b64encode
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from duebell.definition.http_fields import (
    MOST_HEADERS,
    HeaderName,
    HeaderValue,
    MaxConcurrency,
    MaxPerSecond,
    SecretValue,
    Url,
    ValueName,
)
from duebell.definition.models import WHOLE, Description, any_case, name_rule
from duebell.definition.text import NAME_PATTERN
from duebell.service.endpoints.credentials import AuthInput, CertificateInput
from duebell.service.requests.validation import Input


def _signing_secret(text: str) -> str:
    """With its padding, which some tools leave out."""
    found = re.fullmatch(r"whsec_([A-Za-z0-9+/]{32,86})={0,2}", text.strip())
    if not found or len(found[1]) % 4 == 1:
        raise ValueError("Write whsec_ and then 24 to 64 random bytes in base64, or leave this out.")
    return "whsec_" + b64encode(b64decode(found[1] + "==")).decode()


Mode = Literal["push", "pull"]
SigningSecret = Annotated[str, Field(max_length=200), AfterValidator(_signing_secret)]
_OWN_SECRET = "Your own signing secret, in place of a random one: `whsec_` and 24 to 64 bytes in base64."
# A patch that merges may remove every name, with null, and add as many.
Headers = Annotated[dict[HeaderName, HeaderValue | None], Field(max_length=2 * MOST_HEADERS)]
SecretValues = Annotated[dict[ValueName, SecretValue | None], Field(max_length=2 * MOST_HEADERS)]


class EndpointFields(Input):
    mode: Annotated[Mode, any_case(Mode)] | None = Field(
        None, description="With `pull`, workers claim its calls, and it has no url. It cannot change."
    )
    name: Annotated[str, Field(json_schema_extra={"pattern": NAME_PATTERN}), name_rule("ep_")] | None = Field(
        None, description="Your own name for the endpoint, unique in the project."
    )
    description: Description | None = None
    headers: Headers | None = None
    secret_headers: Headers | None = Field(None, description="Like `headers`, but only the names read back.")
    secret_values: SecretValues | None = Field(
        None, description="What each `${NAME}` in the url's path and query stands for. Only names read back."
    )
    max_concurrency: Annotated[MaxConcurrency, WHOLE] | None = None
    max_per_second: Annotated[MaxPerSecond, WHOLE] | None = None
    circuit_breaker: bool | None = None
    auth: AuthInput | None = None
    client_certificate: CertificateInput | None = None


class EndpointInput(EndpointFields):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"url": "https://example.com/mail", "maxPerSecond": 100}]}
    )

    url: Url | None = Field(None, description="Required, unless the mode is `pull`.")
    secret: SigningSecret | None = Field(None, description=_OWN_SECRET)


class EndpointPatch(EndpointFields):
    """A field left out stays as it is, and null restores its default."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"maxConcurrency": 20}]})

    url: Url | None = None
    merge: bool | None = Field(
        None,
        description="Change only the names given in `headers`, `secretHeaders` and `secretValues`, where "
        "null removes one. Otherwise a map that is given replaces the stored one.",
    )


class RotationInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"revokeOld": False}]})

    secret: SigningSecret | None = Field(None, description=_OWN_SECRET)
    revoke_old: bool | None = Field(None, description="End every earlier secret now, as after a leak.")
