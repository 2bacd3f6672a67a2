"""What a person changed in the schedule form: the only thing that a save changes."""

from collections.abc import Mapping

import msgspec

from duebell.dashboard import forms
from duebell.dashboard.schedule_fields import FIELDS, KINDS, read_labels
from duebell.definition import fields as definition
from duebell.definition.patching import has_offset, patched
from duebell.definition.reading import Body
from duebell.definition.stored_json import read_texts
from duebell.rules.refusals import invalid


def with_snapshot(values: Mapping[str, str]) -> dict[str, str]:
    """The values travel with the form, so that a save can tell what was edited."""
    return {**values, "snapshot": msgspec.json.encode(values).decode()}


class Edits:
    def __init__(self, typed: Mapping[str, str]) -> None:
        """With no snapshot, whatever is filled in counts as edited."""
        self._typed = dict.fromkeys(FIELDS, "") | dict(typed)
        self._shown = dict.fromkeys((*FIELDS, "kind", "status"), "") | read_texts(typed.get("snapshot", ""))
        self._kind = typed.get("kind", "")
        if self._kind not in KINDS:
            raise invalid("", "Choose a kind of timing.")
        self._touched = self._find_touched()

    def applied_to(self, stored: Body) -> Body:
        values = forms.read_fields(self._typed, {name: FIELDS[name].read for name in self._touched})
        for name in (self._kind, *([] if self._typed["endpoint"].strip() else ["url"])):
            if not self._typed[name].strip():
                raise invalid(f"/{name}", "This is required.")
        if "labels" in values:
            values["labels"] = self._label_edits()
        if "at" in values and has_offset(values["at"]):
            if (values["timeZone"] or "UTC").upper() != "UTC":
                raise invalid(
                    "/timeZone",
                    "The date ends in Z or an offset, so this zone would be ignored. "
                    "Remove that ending to mean this zone's local time, or empty this.",
                )
            values["timeZone"] = None
        patch: Body = {}
        for name, value in values.items():
            definition.FIELDS[name].set_in(patch, value)
        body = patched(stored, patch)
        if "data" in values and not self._typed["data"].strip():
            del body["data"]  # a patch can only make it null, which is a value
        return body

    def conflicts(self, stored: Mapping[str, str]) -> dict[str, str]:
        """By label: the stored values that someone else has since put in fields that were edited here."""
        names = [name for name in self._touched if name != "labels"]
        if stored["kind"] != self._shown["kind"] and {self._kind, "timeZone"} & set(names):
            names.append(stored["kind"])
        found = {
            FIELDS[name].label: stored[name]
            for name in names
            if stored[name] != self._shown[name] and not forms.is_untouched(self._typed[name], stored[name])
        }
        theirs, shown = read_labels(stored["labels"]), self._shown_labels()
        for name, mine in self._label_edits().items():
            if theirs.get(name) not in (shown.get(name), mine):
                found[f"Label {name}"] = theirs.get(name, "")
        return found

    def would_revive_unawares(self, stored: Mapping[str, str]) -> bool:
        return stored["status"] != self._shown["status"] and stored["status"] in ("cancelled", "completed")

    def on_top_of(self, stored: Mapping[str, str]) -> dict[str, str]:
        """The form as if it had been opened just now, and the same edits made."""
        values = with_snapshot(stored) | {name: self._typed[name] for name in self._touched}
        if {self._kind, "timeZone"} & set(self._touched):
            values["kind"] = self._kind
            if stored["kind"] != self._kind:
                values |= {name: self._typed[name] for name in (self._kind, "timeZone")}
        edited = read_labels(stored["labels"]) | self._label_edits()
        labels = {name: value for name, value in edited.items() if value is not None}
        return values | {"labels": FIELDS["labels"].show(labels)}

    def _find_touched(self) -> list[str]:
        """A form sends the fields of every kind, so that switching between kinds loses nothing."""
        kind, typed, shown = self._kind, self._typed, self._shown
        unused = {*KINDS, "url" if typed["endpoint"].strip() else "endpoint"} - {kind}
        used = [name for name in FIELDS if name not in unused and kind in definition.FIELDS[name].only_with]
        touched = {name for name in used if not forms.is_untouched(typed[name], shown[name])}
        # The zone that was shown may be only an offer, and a date means nothing without its zone.
        if kind != shown["kind"] or (kind == "at" and touched & {"at", "timeZone"}):
            touched |= {kind, "timeZone"}
        return [name for name in used if name in touched]

    def _label_edits(self) -> dict[str, str | None]:
        """None removes a label."""
        typed = forms.read_fields(self._typed, {"labels": read_labels})["labels"] or {}
        shown = self._shown_labels()
        removed = dict.fromkeys(shown.keys() - typed.keys())
        return removed | {name: value for name, value in typed.items() if shown.get(name) != value}

    def _shown_labels(self) -> dict[str, str]:
        return forms.read_fields(self._shown, {"labels": read_labels})["labels"] or {}
