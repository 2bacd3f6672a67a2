"""Check that an endpoint's secret values fill its URL."""

from collections.abc import Collection

from duebell.definition.http_fields import check_path_value
from duebell.definition.stored_json import read_texts
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import fill_url, value_names
from duebell.rules.refusals import invalid

LONGEST_FILLED_URL = 8192


def names_without_value(endpoint: Endpoint) -> list[str]:
    values = read_texts(endpoint.secret_values)
    return [name for name in value_names(endpoint.url) if name not in values]


def check_secret_values(endpoint: Endpoint, literal_names: Collection[str] = ()) -> None:
    """`literal_names` had no value before this change either, and go on being sent as written."""
    for name in names_without_value(endpoint):
        if name not in literal_names:
            raise invalid(
                "/secretValues",
                f"The URL holds ${{{name}}}, which has no value. Give the endpoint one in secretValues, "
                "or write $ as %24 to send that text.",
            )
    values = read_texts(endpoint.secret_values)
    for name in value_names(endpoint.url.partition("?")[0]):
        try:
            check_path_value(values.get(name, ""))
        except ValueError as error:
            raise invalid(f"/secretValues/{name}", str(error)) from None
    if len(fill_url(endpoint.url, values)) > LONGEST_FILLED_URL:
        raise invalid("/secretValues", f"These make the URL longer than {LONGEST_FILLED_URL:,} characters.")
