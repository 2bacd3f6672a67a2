"""Settings as the database holds them: a JSON object of those that differ from `Settings()`."""

from functools import lru_cache

import msgspec

from duebell.definition.settings import Settings

_Stored = msgspec.defstruct(
    "Stored",
    [(name, hint, Settings._field_defaults[name]) for name, hint in Settings.__annotations__.items()],
    forbid_unknown_fields=True,  # a damaged name must not read as a setting that was left out
)
_decode = msgspec.json.Decoder(_Stored).decode

# Stands in for damaged text, so that the schedule can still be read, disabled and replaced.
UNREADABLE = Settings(max_attempts=1)


@lru_cache(maxsize=1024)
def write_settings(settings: Settings) -> str:
    given = zip(Settings._fields, settings, Settings(), strict=True)
    return msgspec.json.encode({name: value for name, value, absent in given if value != absent}).decode()


@lru_cache(maxsize=1024)
def read_settings(text: str) -> Settings:
    try:
        return Settings._make(msgspec.structs.astuple(_decode(text)))
    except msgspec.DecodeError:
        return UNREADABLE
