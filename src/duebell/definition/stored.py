"""Settings as the database holds them: a JSON object of those that differ from `Settings()`."""

from functools import lru_cache
from typing import get_type_hints

import msgspec

from duebell.definition.settings import Settings

# What `"once": true` stands for. One-shots come by the million, and most have just these.
_ONCE = Settings(lateness_policy="catchUp", max_staleness_seconds=86_400, max_attempts=10)
_Stored = msgspec.defstruct(
    "Stored",
    [
        *((name, hint | msgspec.UnsetType, msgspec.UNSET) for name, hint in get_type_hints(Settings).items()),
        ("once", bool, False),
    ],
    forbid_unknown_fields=True,  # a damaged name must not read as a setting that was left out
)
_decode = msgspec.json.Decoder(_Stored).decode

# Stands in for damaged text, so that the schedule can still be read, disabled and replaced.
UNREADABLE = Settings(max_attempts=1)


@lru_cache(maxsize=1024)
def write_settings(settings: Settings) -> str:
    spellings = (_differences(settings, Settings()), {"once": True} | _differences(settings, _ONCE))
    return msgspec.json.encode(min(spellings, key=len)).decode()


@lru_cache(maxsize=1024)
def read_settings(text: str) -> Settings:
    try:
        given = msgspec.to_builtins(_decode(text))
    except msgspec.DecodeError:
        return UNREADABLE
    return (_ONCE if given.pop("once") else Settings())._replace(**given)


def _differences(settings: Settings, base: Settings) -> dict[str, object]:
    both = zip(Settings._fields, settings, base, strict=True)
    return {name: value for name, value, absent in both if value != absent}
