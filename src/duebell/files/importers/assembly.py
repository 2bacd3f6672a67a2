"""Gathers converted jobs into one manifest, naming its schedules, endpoints and variables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from duebell.files.format.field_errors import explain
from duebell.files.format.models import Endpoint, Manifest, Schedule
from duebell.files.importers.credentials import SHORTEST_SECRET, variable_name
from duebell.files.importers.jobs import Call, Credential, Entry, Job, SecretValue
from duebell.files.importers.naming import digest, numbered, slug, url_slug
from duebell.files.importers.runner import withheld_warning
from duebell.rules.endpoints.urls import value_names

_LONGEST_KEY = 180
_LONGEST_VARIABLE = 110


@dataclass
class Variable:
    """An environment variable that must be set before the file is applied."""

    name: str
    source: str
    entries: list[Entry] = field(default_factory=list)


@dataclass
class Import:
    manifest: Manifest
    entries: list[Entry]
    keys: dict[int, str]  # by position in `entries`
    variables: list[Variable]
    secrets: list[str] = field(repr=False)


def runner_endpoint(name: str) -> str:
    return f"{name}:runner"


def assemble(name: str, entries: list[Entry], has_runner: bool = False) -> Import:
    secrets = _secrets(entries)
    before = [entry.job for entry in entries]
    imported = _assemble(name, entries, secrets, has_runner)
    # A job that was refused may have become one for a runner, which needs its own checks and key.
    if any(entry.job and entry.job is not job for entry, job in zip(entries, before, strict=True)):
        return _assemble(name, entries, sorted({*secrets, *_secrets(entries)}, key=len)[::-1], has_runner)
    return imported


def _assemble(name: str, entries: list[Entry], secrets: list[str], has_runner: bool) -> Import:
    for entry in entries:
        _keep_secrets_out(entry, secrets)
    found = [(position, entry.job) for position, entry in enumerate(entries) if entry.job]
    # Look-alikes are numbered in this order, so it must not depend on the input's.
    jobs = dict(sorted(found, key=lambda item: _sort_key(item[1])))
    taken: set[str] = set()
    keys = {position: numbered(_key(name, job), taken, "-") for position, job in jobs.items()}
    builder = _Builder(name, _variable_names(name, {keys[position]: job for position, job in jobs.items()}))
    if has_runner:
        builder.endpoints[runner_endpoint(name)] = Endpoint(mode="pull", circuit_breaker=False)
    schedules = {}
    for position, job in jobs.items():
        try:
            schedules[position] = builder.add(keys[position], job, entries[position])
        except ValidationError as error:
            entries[position].refuse(next(explain(error))[1])
    in_order = [schedules[position] for position in sorted(schedules)]
    return Import(
        Manifest(name=name, endpoints=dict(sorted(builder.endpoints.items())), schedules=in_order),
        entries,
        {position: schedule.key for position, schedule in schedules.items()},
        sorted(builder.variables.values(), key=lambda variable: variable.name),
        secrets,
    )


def _key(name: str, job: Job) -> str:
    key = f"{name}:{job.stem}"
    if job.identity is not None or len(key) > _LONGEST_KEY:
        return f"{key[:_LONGEST_KEY]}-{digest(job.identity or key)}"
    return key


def _variable_names(name: str, jobs_by_key: dict[str, Job]) -> dict[Credential, str]:
    """Secrets that want one name are told apart by their jobs, as numbers shift when a job is added."""
    first_keys: dict[Credential, str] = {}
    for key, job in jobs_by_key.items():
        for credential in job.call.credentials():
            first_keys.setdefault(credential, key)
    # Two files applied from one shell must not share a made-up name by accident.
    wanted = {
        each: (variable_name(f"{name}_{each.variable}") if each.made_up else each.variable)[
            :_LONGEST_VARIABLE
        ]
        for each in first_keys
    }
    counts = Counter(wanted.values())
    taken: set[str] = set()
    return {
        each: numbered(
            variable if counts[variable] == 1 else f"{variable}_{digest(first_keys[each]).upper()}",
            taken,
            "_",
        )
        for each, variable in wanted.items()
    }


def _sort_key(job: Job) -> tuple[str, ...]:
    values = [credential.value or "" for credential in job.call.credentials()]
    call = job.call
    rest = repr((job.command, job.settings, call.data))
    return job.stem, job.identity or "", repr(call.secret_headers), *values, rest


def _secrets(entries: list[Entry]) -> list[str]:
    """The values that become variables, longest first. A login counts whole, and as its password."""
    values = set()
    for credential in (c for entry in entries if entry.job for c in entry.job.call.credentials()):
        if credential.value is not None and not credential.may_be_a_word:
            values |= {credential.value, credential.value.partition(":")[2] if credential.base64 else ""}
    return sorted((value for value in values if len(value) >= SHORTEST_SECRET), key=len, reverse=True)


def _keep_secrets_out(entry: Entry, secrets: list[str]) -> None:
    def shows_secret(value: Any) -> bool:
        return any(secret in text for text in _texts(value) for secret in secrets)

    if job := entry.job:
        if shows_secret(job.settings.get("description")):
            del job.settings["description"]
        if job.command and any(slug(secret) in job.stem for secret in secrets if slug(secret)):
            job.stem = "command"
        for environment in job.call.environments:
            for name in [name for name, value in environment.items() if shows_secret(value)]:
                del environment[name]
                job.warnings.append(withheld_warning([name]))
        if shows_secret([job.call.url, job.call.headers, job.call.data]):
            entry.refuse("it would write a credential to the file that is elsewhere kept in a variable")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(child)
    elif value is not None:
        yield str(value)


class _Builder:
    def __init__(self, name: str, variable_names: dict[Credential, str]) -> None:
        self.endpoints: dict[str, Endpoint] = {}
        self.variables: dict[Credential, Variable] = {}
        self._name = name
        self._variable_names = variable_names

    def add(self, key: str, job: Job, entry: Entry) -> Schedule:
        if job.command:
            fields = {"key": key, "endpoint": runner_endpoint(self._name), "data": {"job": key}}
            return Schedule.model_validate(fields | job.settings)
        schedule = Schedule.model_validate({"key": key, "data": job.call.data, **job.settings})
        endpoint = self._endpoint(job.call)
        for credential in job.call.credentials():
            variable = Variable(self._variable_names[credential], credential.source)
            self.variables.setdefault(credential, variable).entries.append(entry)
        return schedule.model_copy(update={"endpoint": endpoint})

    def _endpoint(self, call: Call) -> str:
        url, headers = self._template(call.address), dict(sorted(call.headers.items()))
        secret = {name: self._template(value) for name, value in sorted(call.secret_headers.items())}
        name = f"{self._name}:{url_slug(url)}-{digest(repr((url, headers, secret)))}"
        self.endpoints[name] = Endpoint(
            url=url,
            headers=headers,
            secret_headers=secret,
            secret_values={variable: f"${{{variable}}}" for variable in value_names(url)},
            # cron and Kubernetes go on starting a job however often it fails.
            circuit_breaker=False,
        )
        return name

    def _template(self, value: SecretValue) -> str:
        return "".join(part if isinstance(part, str) else self._reference(part) for part in value)

    def _reference(self, credential: Credential) -> str:
        return f"${{{'base64:' if credential.base64 else ''}{self._variable_names[credential]}}}"
