"""Every field of a schedule's definition, in the order in which people read them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import get_args

from duebell.definition.field import Field
from duebell.definition.settings import Settings
from duebell.definition.text import LONGEST_DESCRIPTION, MOST_LABELS
from duebell.timing.limits import MAX_DELAY_SECONDS, MAX_EVERY_SECONDS, MIN_EVERY_SECONDS


def _setting_fields() -> Iterator[tuple[str, Field]]:
    for attribute, hint in Settings.__annotations__.items():
        if arguments := get_args(hint):
            value_type, field = arguments
            choices = get_args(value_type) if field.type == "choice" else ()
            default = Settings._field_defaults[attribute] if field.default is None else field.default
            yield attribute, replace(field, choices=choices, default=default)


# By their attribute in Settings.
SETTINGS = dict(_setting_fields())

# fmt: off
_FIELDS = (
    Field("key", "key", "Key", "Your own name for the schedule, unique in the project."),
    Field("description", "text", "Description", "A note for people.", most=LONGEST_DESCRIPTION),
    Field("cron", "text", "Cron expression", "Repeat at these times: five fields, or a nickname like @daily.",
          decides_times=True),
    Field("everySeconds", "seconds", "Every", "Repeat at this interval.",
          least=MIN_EVERY_SECONDS, most=MAX_EVERY_SECONDS, decides_times=True),
    Field("at", "time", "Date and time", "Run once: at an instant, or at a local time in the time zone.",
          decides_times=True),
    Field("delaySeconds", "seconds", "Delay", "Run once, this long from now.",
          most=MAX_DELAY_SECONDS, decides_times=True, flag_name="--in"),
    Field("timeZone", "text", "Time zone", "UTC, or an IANA name such as Europe/London.",
          only_with=("cron", "at"), decides_times=True),
    *(each for each in SETTINGS.values() if each.decides_times),
    Field("endpoint", "text", "Endpoint", "Where to call: an endpoint's name or id.", flag_name="--to"),
    Field("url", "url", "URL", "Where to call: finds the endpoint with this URL, or makes one.",
          flag_name="--to"),
    Field("paused", "switch", "Paused", "Create it paused. An existing schedule keeps its status."),
    Field("labels", "labels", "Labels", "Names and values to filter by.", most=MOST_LABELS,
          flag_name="--label"),
    *(each for each in SETTINGS.values() if not each.decides_times),
    Field("data", "json", "Data", "What to send: any JSON value, up to 65,536 bytes and 64 levels deep."),
)
# fmt: on

# By path.
FIELDS = {field.path: field for field in _FIELDS}


def by_section(fields: Iterable[Field]) -> dict[str, Field | list[Field]]:
    """As a request nests them: each top-level name with its field, or with the fields of its section."""
    listed = list(fields)
    return {
        field.section or field.name: [each for each in listed if each.section == field.section]
        if field.section
        else field
        for field in listed
    }
