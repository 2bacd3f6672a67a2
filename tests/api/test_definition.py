"""Properties of every field of a definition. They come from the model, so a new one is covered at once."""

from importlib import import_module
from random import Random

import pytest

from duebell.definition.field import KINDS
from duebell.definition.fields import SETTINGS
from duebell.definition.settings import Settings
from duebell.definition.stored import UNREADABLE, read_settings, write_settings
from tests.support.definitions import bodies
from tests.support.marks import only_sqlite


@pytest.fixture
def made(api):
    api.call("PUT", "/v1/calendars/bank", {})
    endpoint = api.post("/v1/endpoints", {"url": "https://example.com/"})["endpoint"]["id"]
    return {
        f"job-{number}": body | {"endpoint": endpoint}
        for number, body in enumerate(bodies(Random(1), 200, "bank"))
    }


def put_all(api, by_key):
    operations = [{"op": "put", "ref": key, "schedule": body} for key, body in by_key.items()]
    results = api.post("/v1/batch?include=definition", {"operations": operations})["results"]
    assert [each["problem"] for each in results if "problem" in each] == []
    return dict(zip(by_key, results, strict=True))


def test_putting_back_a_definition_is_unchanged_for_every_kind_and_setting(api, made):
    first = put_all(api, made)
    definitions = {key: each["schedule"]["definition"] for key, each in first.items()}

    again = put_all(api, definitions)

    assert {each["result"] for each in again.values()} == {"unchanged"}
    assert [each["schedule"] for each in again.values()] == [each["schedule"] for each in first.values()]
    for field in SETTINGS.values():
        kinds = {
            kind
            for key, body in made.items()
            for kind in body.keys() & KINDS
            if field.value_in(definitions[key]) is not None
        }
        assert kinds == set(field.only_with), field.path
        for key, body in made.items():
            assert field.value_in(body) in (None, field.value_in(first[key]["schedule"])), field.path


@only_sqlite
def test_a_patch_of_one_field_keeps_every_other(api, made):
    for key, result in put_all(api, dict(list(made.items())[:40])).items():
        patched = api.call("PATCH", f"/v1/schedules/{key}", {"description": "patched"})["schedule"]

        assert patched["definition"] == result["schedule"]["definition"] | {"description": "patched"}


def test_the_released_array_becomes_names_that_never_change():
    convert = import_module("duebell.store.schema.migrations.versions.0007_settings_by_name").convert
    array = '["catchUp",5,8,9,10,11,"stop","PUT","data",6,"queue",4,1,2,3,true]'
    settings = Settings(
        lateness_policy="catchUp", max_staleness_seconds=5, max_attempts=8, initial_delay_seconds=9,
        max_delay_seconds=10, max_age_seconds=11, on_ambiguous="stop", method="PUT", body="data",
        max_duration_seconds=6, on_overlap="queue", spread_seconds=4, starts_at=1, ends_at=2,
        max_occurrences=3, is_alert=True,
    )  # fmt: skip
    defaults = '["skipAhead",null,7,5,21600,null,"retry","POST","envelope",30,"skip",0,null,null,null,false]'

    assert read_settings(convert(array)["named_text"]) == settings
    assert convert(defaults)["named_text"] == write_settings(Settings()) == "{}"
    assert [convert(each)["has_end"] for each in (array, defaults)] == [True, False]
    for damaged in (array[:-1], "{}", ""):
        assert read_settings(convert(damaged)["named_text"]) is UNREADABLE
