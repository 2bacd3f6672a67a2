"""An endpoint's OAuth client and its client certificate."""

from typing import Annotated, Self

import msgspec
from pydantic import AfterValidator, Field, model_validator

from duebell.definition.endpoint_credentials import (
    check_auth_value,
    check_certificate,
    check_key_matches,
    check_private_key,
    check_scope,
    check_token_url,
)
from duebell.definition.stored_json import read_texts
from duebell.rules.refusals import invalid
from duebell.service.requests.validation import Input

AuthValue = Annotated[str, AfterValidator(check_auth_value)]


class AuthInput(Input):
    """OAuth 2.0 client credentials."""

    token_url: Annotated[str, AfterValidator(check_token_url)]
    client_id: AuthValue
    client_secret: AuthValue | None = Field(
        None,
        description="It never reads back. A patch that keeps `tokenUrl` may leave it out, to keep it too.",
    )
    scope: Annotated[str, AfterValidator(check_scope)] | None = None
    audience: AuthValue | None = None


class CertificateInput(Input):
    """Both in PEM. The key never reads back."""

    certificate: Annotated[str, AfterValidator(check_certificate)]
    private_key: Annotated[str, AfterValidator(check_private_key)]

    @model_validator(mode="after")
    def _is_a_pair(self) -> Self:
        check_key_matches(self.certificate, self.private_key)
        return self


def auth_text(given: AuthInput | None, stored: str | None) -> str | None:
    if given is None:
        return None
    earlier, fields = read_texts(stored or "{}"), given.model_dump(by_alias=True, exclude_none=True)
    if "clientSecret" not in fields:
        if earlier.get("tokenUrl") != given.token_url:
            raise invalid("/auth/clientSecret", "This is required with a new tokenUrl. Add it.")
        fields["clientSecret"] = earlier["clientSecret"]
    return msgspec.json.encode(fields, order="sorted").decode()


def certificate_text(given: CertificateInput | None) -> str | None:
    return given.model_dump_json(by_alias=True) if given else None
