"""Hands a command that is no HTTP call to a service of the user's, as the `data` of a signed call."""

from collections.abc import Iterable
from typing import Any

from duebell.files.format.data import check_data
from duebell.files.format.likely_secrets import is_secret_name, looks_random
from duebell.files.importers.calls import address_warnings
from duebell.files.importers.credentials import holds_credential
from duebell.files.importers.jobs import Call, NotConverted
from duebell.files.importers.urls import secret_url
from duebell.files.importers.variables import Variables


def runner_call(url: str, data: dict[str, Any], texts: Iterable[str], variables: Variables) -> Call:
    """`texts` are the parts of the command, which must not bring a credential into the file."""
    if any(holds_credential(text, variables) for text in texts):
        raise NotConverted(
            "the command holds a credential, so it is not written out for the runner. "
            "Move that to a variable with a name such as API_TOKEN"
        )
    try:
        check_data(data)
    except ValueError as error:
        raise NotConverted(f"the command {error}") from None
    return Call(secret_url(url, Variables()), data=data, warnings=address_warnings(url))


def withheld_warning(names: list[str]) -> str:
    return f"The runner is not sent {', '.join(names)}, which it must get from its own environment."


def public_environment(variables: Variables, warnings: list[str]) -> dict[str, str]:
    public = {
        name: value
        for name, value in sorted(variables.values.items())
        if not (
            "\0" in value or is_secret_name(name) or looks_random(value) or holds_credential(value, variables)
        )
    }
    if withheld := sorted(variables.values.keys() - public.keys()):
        warnings.append(withheld_warning(withheld))
    return public
