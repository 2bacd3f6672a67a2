"""Fills a file's secrets from the environment. No message repeats a value."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from duebell.definition.endpoint_credentials import (
    check_auth_value,
    check_certificate,
    check_key_matches,
    check_private_key,
)
from duebell.definition.http_fields import (
    check_header_value,
    check_path_value,
    check_plain_url,
    check_secret_value,
)
from duebell.files.format.models import Endpoint
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.reader import ManifestFile
from duebell.files.format.secret_templates import SECRET_FIELDS, fill_template, variables_in
from duebell.rules.endpoints.urls import value_names

# One endpoint's, by field and then by name. Each of SECRET_FIELDS is there, even if it is empty.
Secrets = dict[str, dict[str, str]]
Check = Callable[[str], str]


class FileSecrets(NamedTuple):
    endpoints: dict[str, Secrets]
    webhooks: dict[str, str]  # by the alert's name


def read_secrets(file: ManifestFile, environment: Mapping[str, str]) -> FileSecrets:
    """Raises FileError for every unusable variable."""
    problems: list[Problem] = []

    def fill(template: str, check: Check, *path: str) -> str:
        faults = _faults(template, environment, check)
        problems.extend(file.problem_at(path, f"{path[-1]}: {each}") for each in faults)
        return "" if faults else fill_template(template, environment)

    secrets = FileSecrets({}, {})
    for name, endpoint in file.manifest.endpoints.items():
        filled = secrets.endpoints[name] = {field: {} for field in SECRET_FIELDS}
        for field, key, template, check in _templates(endpoint):
            filled.setdefault(field, {})[key] = fill(template, check, "endpoints", name, field, key)
        if (pair := filled.get("clientCertificate")) and all(pair.values()):
            try:
                check_key_matches(
                    check_certificate(pair["certificate"]), check_private_key(pair["privateKey"])
                )
            except ValueError as error:
                problems.append(
                    file.endpoint_problem(name, f"clientCertificate: {error}", "clientCertificate")
                )
    for name, alert in file.manifest.alerts.items():
        if alert.url:
            secrets.webhooks[name] = fill(alert.url, check_plain_url, "alerts", name, "url")
    if problems:
        raise FileError(problems)
    return secrets


def _templates(endpoint: Endpoint) -> Iterator[tuple[str, str, str, Check]]:
    """Each with its field, its key there, and the check that its value must pass."""
    in_path = value_names(endpoint.url.partition("?")[0])
    for key, text in endpoint.secret_headers.items():
        yield "secretHeaders", key, text, check_header_value
    for key, text in endpoint.secret_values.items():
        yield "secretValues", key, text, _check_in_path if key in in_path else check_secret_value
    if endpoint.auth:
        yield "auth", "clientSecret", endpoint.auth.client_secret, check_auth_value
    if pair := endpoint.client_certificate:
        yield "clientCertificate", "certificate", pair.certificate, check_certificate
        yield "clientCertificate", "privateKey", pair.private_key, check_private_key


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
