import json
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from duebell.files.format.models import Endpoint, Manifest, Schedule
from duebell.files.format.schema import schema_text
from duebell.files.format.writer import write_json, write_yaml
from tests.support.manual import blocks

DOCS = Path(__file__).parents[3] / "docs"
LOOKALIKES = [
    *["no", "On", "y", "null", "~", "", " a ", "1.10", "007", "1e3", "0x1F", "1_000", "12:30", "2027-01-01"],
    *[
        "*/5",
        "@daily",
        "NaN",
        "Infinity",
        "<<",
        "=",
        "a: b",
        "a:",
        "a #b",
        "- a",
        "a\nb\n",
        "\t",
        "\x85\u2028\ufeff\0",
        "😀",
        "a " * 99,
    ],
]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def manifest_with(data):
    return Manifest(name="1.0", schedules=[Schedule(key="no", cron="* * * * *", endpoint="ep_1", data=data)])


@pytest.mark.parametrize("write", [write_yaml, write_json])
@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=values)
@example(data={text: text for text in LOOKALIKES})
@example(data=[10**80, 1e22, 1e-7, 1.0, -0.0, False, 0, {}, [], {"a": None}, {"k" * 2000: 1}])
@example(data=json.loads("[" * 64 + "]" * 64))
@example(data=False)
@example(data={})
def test_what_is_written_reads_back_identically(parse, write, data):
    manifest = manifest_with(data)
    read_back = parse(write(manifest)).manifest
    assert read_back == manifest
    assert repr(read_back.schedules[0].data) == repr(data)


@pytest.mark.parametrize("write", [write_yaml, write_json])
@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.lists(st.sampled_from(["$", "${", "{", "}", "A", "${A}", ":"]), min_size=1).map("".join))
@example(text="${A}$${A}$$${A}${a.b}$${")
def test_a_literal_reads_back_and_secrets_keep_their_names(parse, write, text):
    url = "https://app.example/${A}/$${A}/${a.b}/$${"
    secrets = {"secret_headers": {"X-Key": "$$${KEY}"}, "secret_values": {"A": "${base64:A}"}}
    endpoint = Endpoint(url=url, description=text, headers={"X-Text": text}, **secrets)
    data = {text: [text], "url": text, "secretHeaders": {"a": text}}
    schedule = Schedule(
        key="a", cron="@daily", endpoint="api", description=text, labels={text: text}, data=data
    )
    manifest = Manifest(name="ops", endpoints={"api": endpoint}, schedules=[schedule])

    assert parse(write(manifest), A="filled").manifest == manifest
    written = yaml.safe_load(write(manifest))["endpoints"]["api"]
    assert written["url"] == "https://app.example/${A}/$${A}/$${a.b}/$$${"
    assert (written["secretHeaders"], written["secretValues"]) == tuple(secrets.values())


def test_a_yaml_1_1_reader_sees_the_same_values():
    manifest = manifest_with([*LOOKALIKES, 1e22])
    assert yaml.safe_load(write_yaml(manifest)) == manifest.fields()


def test_the_published_schema_is_current():
    fix = "run: make generate"
    assert (DOCS / "schedules.schema.json").read_text() == schema_text(), fix


def test_the_manuals_example_is_valid_to_the_reader_and_to_the_schema(parse):
    validator = pytest.importorskip("jsonschema_rs").validator_for(json.loads(schema_text()))
    text = next(block.text for block in blocks("docs/schedules-file.md") if block.language == "yaml")
    manifest = parse(text).manifest
    assert parse(write_yaml(manifest)).manifest == manifest
    typed = yaml.safe_load(text)
    assert validator.is_valid(typed)
    assert validator.is_valid(manifest.fields())
    typed["schedules"][0]["delaySeconds"] = 5
    assert not validator.is_valid(typed)
