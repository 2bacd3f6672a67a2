"""What a request may say about an alert destination."""

from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from duebell.definition.http_fields import check_plain_url
from duebell.definition.mail_addresses import check_mail_addresses
from duebell.definition.models import any_case
from duebell.rules.alert_destinations import Format
from duebell.service.requests.bulk import ONE_OR_MORE
from duebell.service.requests.validation import Input
from duebell.service.schedules.schedules import LabelPair

_TARGETS: dict[Format, str] = {"json": "endpoint", "slack": "url", "email": "to"}


class DestinationInput(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"format": "email", "to": ["oncall@example.com"]}]}
    )

    format: Annotated[Format, any_case(Format)] = "json"
    endpoint: str | None = Field(None, description="For `json`: an endpoint's name or id.")
    url: Annotated[str, AfterValidator(check_plain_url)] | None = Field(
        None,
        description="For `slack`: its webhook, which never reads back. Leave it out to keep the stored one.",
    )
    to: Annotated[list[str], ONE_OR_MORE, AfterValidator(check_mail_addresses)] | None = Field(
        None, description="For `email`."
    )
    label: Annotated[list[LabelPair], ONE_OR_MORE] = Field(
        default_factory=list, max_length=16, description="Only of schedules that have each `name=value`."
    )

    @model_validator(mode="after")
    def _has_its_target(self) -> Self:
        given = {name for name in _TARGETS.values() if getattr(self, name)}
        target = _TARGETS[self.format]
        if given != {target} and (given or self.format != "slack"):
            raise ValueError(
                f"The format {self.format} takes {target}, and no other of endpoint, url and to."
            )
        return self


class DefaultInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"endpoint": None}]})

    endpoint: str | None = Field(description="An endpoint's name or id, or null to turn these alerts off.")
