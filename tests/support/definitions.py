"""Random valid request bodies, made from the fields of a definition. They name no endpoint."""

from collections.abc import Iterator
from itertools import cycle, islice
from random import Random

from duebell.definition.field import DefinitionError, Field
from duebell.definition.fields import SETTINGS
from duebell.definition.reading import settings_of
from duebell.timing.instants import DAY, format_instant, parse_instant

TIMINGS = [
    {"cron": "@daily"},
    {"cron": "30  1 * * mon-FRI", "timeZone": "asia/calcutta"},
    {"everySeconds": 90_061},
    {"at": "2900-03-28T01:30", "timeZone": "Europe/London"},
    {"at": "2900-06-01T12:00:00.123+02:00"},
    {"delaySeconds": 86_400},
]
DETAILS = {
    "description": ["", " two\nlines "],
    "labels": [{}, {"b": "", "a": "é"}],
    "data": [None, False, 0, "", "é\n", [], {"z": 2**80, "a": {"none": None}}],
}
_FAR = parse_instant("2800-01-01T00:00Z", "")


def bodies(random: Random, count: int, calendar: str | None = None) -> Iterator[dict]:
    """Some use `calendar`, if one is named. A server must have it already."""
    for timing in islice(cycle(TIMINGS), count):
        body = timing | {name: random.choice(each) for name, each in DETAILS.items() if random.random() < 0.7}
        for field in SETTINGS.values():
            if random.random() < 0.7 and (calendar or field.section != "calendar"):
                field.set_in(body, calendar if field.path == "calendar.name" else _value(field, random))
                try:
                    settings_of(body)
                except DefinitionError:  # not with this kind, or with a setting chosen earlier
                    del (body[field.section] if field.section else body)[field.name]
                    if body.get(field.section) == {}:
                        del body[field.section]
        if random.random() < 0.3:  # chance alone seldom gives these
            rare = random.choice([{"data": None, "encoding": "json"}, {"data": "é\n", "encoding": "text"}])
            body["data"] = rare.pop("data")
            body["delivery"] = body.get("delivery", {}) | rare | {"body": "data"}
        yield body


def _value(field: Field, random: Random):
    match field.type:
        case "choice":
            return random.choice(field.choices)
        case "switch":
            return random.random() < 0.5
        case "instant":
            return format_instant(_FAR + random.randrange(3650 * DAY))
        case "seconds" | "count":
            defaults = [
                field.default,
                field.one_shot_default,
                field.default_when and field.default_when.default,
            ]
            edges = [field.least, field.most, *(each for each in defaults if each is not None)]
            return random.choice([*edges, random.randint(field.least, field.most)])
    raise NotImplementedError(f"Say here what values {field.path} may have.")
