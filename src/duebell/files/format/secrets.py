"""Fills the secrets of a file's endpoints from the environment. No message repeats a value."""

from collections.abc import Callable, Mapping

from duebell.definition.http_fields import check_header_value, check_path_value, check_secret_value
from duebell.files.format.models import Endpoint
from duebell.files.format.problems import FileError
from duebell.files.format.reader import ManifestFile
from duebell.files.format.secret_templates import SECRET_FIELDS, fill_template, variables_in
from duebell.rules.endpoints.urls import value_names

# One endpoint's, for each of SECRET_FIELDS.
Secrets = dict[str, dict[str, str]]


def read_secrets(file: ManifestFile, environment: Mapping[str, str]) -> dict[str, Secrets]:
    """By the endpoint's name. Raises FileError for every unusable variable."""
    filled: dict[str, Secrets] = {}
    problems = []
    for name, endpoint in file.manifest.endpoints.items():
        filled[name] = {field: {} for field in SECRET_FIELDS}
        for field, key, template, check in _templates(endpoint):
            if faults := _faults(template, environment, check):
                problems += [file.endpoint_problem(name, f"{key}: {each}", field, key) for each in faults]
            else:
                filled[name][field][key] = fill_template(template, environment)
    if problems:
        raise FileError(problems)
    return filled


def _templates(endpoint: Endpoint) -> list[tuple[str, str, str, Callable[[str], str]]]:
    """Each with its field, its key there, and the check that its value must pass."""
    in_path = value_names(endpoint.url.partition("?")[0])
    return [
        *(("secretHeaders", key, text, check_header_value) for key, text in endpoint.secret_headers.items()),
        *(
            ("secretValues", key, text, _check_in_path if key in in_path else check_secret_value)
            for key, text in endpoint.secret_values.items()
        ),
    ]


def _check_in_path(value: str) -> str:
    return check_path_value(check_secret_value(value))


def _faults(template: str, environment: Mapping[str, str], check: Callable[[str], str]) -> list[str]:
    names = variables_in(template)
    if unset := [name for name in names if not environment.get(name, "").strip()]:
        return [
            f"the environment variable {name} is {'empty' if name in environment else 'not set'}. Set it."
            for name in unset
        ]
    try:
        check(fill_template(template, environment))
    except ValueError as error:
        return [f"the environment variable {' or '.join(names)} cannot be used. {error}"]
    return []
