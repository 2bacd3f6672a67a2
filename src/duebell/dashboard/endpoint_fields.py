"""The endpoint form's fields, and which of them the person has changed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from duebell.dashboard import forms
from duebell.dashboard.forms import Reader
from duebell.rules.refusals import invalid
from duebell.service.endpoints.inputs import EndpointInput
from duebell.service.requests.validation import parse

SECRET_MAPS = ("secretHeaders", "secretValues")
SECRET = "(secret)"
SECRET_TEXTS = ("auth.clientSecret", "clientCertificate.privateKey")

_SETTINGS: dict[str, Reader] = {
    "url": str,
    "name": str,
    "description": str,
    "maxConcurrency": forms.whole_number,
    "maxPerSecond": forms.whole_number,
    "circuitBreaker": lambda choice: choice == "on",
}
_MAPS: dict[str, Reader] = {
    "headers": forms.pairs(": "),
    "secretHeaders": forms.pairs(": "),
    "secretValues": forms.pairs("="),
}
# Each of these is sent whole. A form shows these parts of the first, and none of the second.
_AUTH = ("auth.tokenUrl", "auth.clientId", "auth.scope", "auth.audience")
_CERTIFICATE = "clientCertificate"
_SHOWN = (*_SETTINGS, *_AUTH, _CERTIFICATE)
_PUSH_ONLY = ("url", "circuitBreaker", *SECRET_MAPS)


class Conflict(NamedTuple):
    field: str
    name: str | None  # within a map
    stored: str | None  # None if the name was removed


class Snapshot(msgspec.Struct):
    """An endpoint as a form showed it. It travels with the form, so that a save can tell what was edited."""

    settings: dict[str, str]
    maps: dict[str, dict[str, str]]

    @classmethod
    def of(cls, endpoint: Mapping[str, Any]) -> "Snapshot":
        settings = {name: str(endpoint[name] or "") for name in _SETTINGS}
        settings["circuitBreaker"] = "on" if endpoint["circuitBreaker"] else "off"
        settings |= {name: (endpoint["auth"] or {}).get(name.removeprefix("auth.")) or "" for name in _AUTH}
        settings[_CERTIFICATE] = ", until ".join((endpoint[_CERTIFICATE] or {}).values())
        secrets = {name: dict.fromkeys(endpoint[name], SECRET) for name in SECRET_MAPS}
        return cls(settings, {"headers": endpoint["headers"], **secrets})

    @classmethod
    def sent_with(cls, values: Mapping[str, str]) -> "Snapshot":
        """Without one, nothing counts as seen, so no stored value is overwritten unannounced."""
        with suppress(msgspec.DecodeError):
            found = msgspec.json.decode(values.get("snapshot", ""), type=cls)
            if set(found.settings) == set(_SHOWN) and set(found.maps) == set(_MAPS):
                return found
        return cls(dict.fromkeys(_SHOWN, ""), {name: {} for name in _MAPS})

    def text(self) -> str:
        return msgspec.json.encode(self).decode()

    def form_values(self) -> dict[str, str]:
        return self.settings | {
            "headers": forms.pairs_text(self.maps["headers"], ": "),
            "snapshot": self.text(),
        }

    def edits(self, values: Mapping[str, str]) -> dict[str, Any]:
        """The body of a patch that merges: only what differs from this, with None for a removed name."""
        touched = {
            name: reader
            for name, reader in _SETTINGS.items()
            if not forms.is_untouched(values.get(name, ""), self.settings[name])
        }
        edits = _read_for_mode(values, touched | _MAPS)
        typed, shown = edits["headers"] or {}, self.maps["headers"]
        edits["headers"] = {name: None for name in shown if name not in typed}
        edits["headers"] |= {name: value for name, value in typed.items() if shown.get(name) != value}
        for field in SECRET_MAPS:
            removed = {name: None for name in self.maps[field] if values.get(f"remove:{field}:{name}")}
            edits[field] = removed | (edits.get(field) or {})
        edits = {name: value for name, value in edits.items() if name in _SETTINGS or value}
        credentials = _credentials(values)
        is_auth_edited = any(
            not forms.is_untouched(values.get(name, ""), self.settings[name]) for name in _AUTH
        )
        if is_auth_edited or "clientSecret" in credentials.get("auth", {}):
            edits["auth"] = credentials.get("auth")
        if _CERTIFICATE in credentials or values.get(f"remove:{_CERTIFICATE}"):
            edits[_CERTIFICATE] = credentials.get(_CERTIFICATE)
        return edits

    def conflicts(self, stored: "Snapshot", values: Mapping[str, str]) -> Iterator[Conflict]:
        """What the person edited, and someone else has meanwhile changed to something else."""
        for field, edit in self.edits(values).items():
            if field not in _MAPS:
                for part in _AUTH if field == "auth" else [field]:
                    theirs = stored.settings[part]
                    if theirs != self.settings[part] and not forms.is_untouched(values.get(part, ""), theirs):
                        yield Conflict(part, None, theirs)
                continue
            for name, mine in edit.items():
                now = _entry(stored.maps[field], name)
                if now not in (_entry(self.maps[field], name), mine):
                    yield Conflict(field, name, now)

    def note_seen(self, conflict: Conflict) -> None:
        """Once the person has seen a stored value, saving again may overwrite it."""
        if conflict.name is None:
            self.settings[conflict.field] = conflict.stored or ""
            return
        entries = self.maps[conflict.field]
        for name in [each for each in entries if each.lower() == conflict.name.lower()]:
            del entries[name]
        if conflict.stored is not None:
            entries[conflict.name] = conflict.stored


def typed_input(values: Mapping[str, str]) -> EndpointInput:
    typed = _read_for_mode(values, _SETTINGS | _MAPS | {"mode": str, "secret": str}) | _credentials(values)
    return parse(EndpointInput, {name: value for name, value in typed.items() if value is not None})


def _credentials(values: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Those of `auth` and `clientCertificate` that have anything filled in."""
    found: dict[str, dict[str, str]] = {}
    for path in (*_AUTH, f"{_CERTIFICATE}.certificate", *SECRET_TEXTS):
        section, _, name = path.partition(".")
        if values.get("mode") != "pull" and (text := values.get(path, "").strip()):
            found.setdefault(section, {})[name] = text
    return found


def _read_for_mode(values: Mapping[str, str], readers: Mapping[str, Reader]) -> dict[str, Any]:
    """A form hides the fields that a pull endpoint lacks, but still sends them."""
    if values.get("mode") == "pull":
        return forms.read_fields(values, {name: readers[name] for name in readers if name not in _PUSH_ONLY})
    typed = forms.read_fields(values, readers)
    if not values.get("url", "").strip():
        raise invalid("/url", "This is required.")
    return typed


def _entry(entries: Mapping[str, str], name: str) -> str | None:
    """Header names ignore letter case."""
    return next((value for each, value in entries.items() if each.lower() == name.lower()), None)
