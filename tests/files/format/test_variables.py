import json

import jsonschema_rs
import pytest
import yaml

from duebell.files.format.problems import FileError
from duebell.files.format.schema import schema_text
from duebell.files.format.secrets import read_secrets
from duebell.files.format.source import Source
from duebell.files.format.variable_values import parse_values

FILE = """\
name: shop-${ENV}
project: ${ENV}
endpoints:
  ${ENV}-api:
    url: https://${HOST}/${HOOK}?env=${ENV}
    maxConcurrency: ${LIMIT}
    headers:
      X-${ENV}: ${ENV}
    secretHeaders:
      Authorization: Bearer ${ENV}
    secretValues:
      HOOK: ${HOOK}
schedules:
  - key: ${ENV}:report
    everySeconds: ${EVERY}
    endpoint: ${ENV}-api
    paused: ${PAUSED}
    delivery:
      method: ${METHOD}
    data:
      ${ENV}: ["${LIMIT}", "$${ENV} $ENV $$ $"]
"""
VALUES = {"ENV": "qa", "HOST": "qa.example", "LIMIT": "3", "EVERY": "90m", "PAUSED": "true", "METHOD": "PUT"}
HEAD = "name: shop\nschedules:\n  - key: a\n    cron: '@daily'\n    endpoint: ep_1\n"


def problems(read, *arguments, **variables):
    with pytest.raises(FileError) as raised:
        read(*arguments, **variables)
    return raised.value.problems


def test_variables_fill_everything_but_secrets(parse):
    file = parse(FILE, **VALUES, HOOK="not this")

    assert file.manifest.fields() == {
        "name": "shop-qa",
        "project": "qa",
        "endpoints": {
            "qa-api": {
                "url": "https://qa.example/${HOOK}?env=qa",
                "maxConcurrency": 3,
                "headers": {"X-qa": "qa"},
                "secretHeaders": {"Authorization": "Bearer ${ENV}"},
                "secretValues": {"HOOK": "${HOOK}"},
            }
        },
        "schedules": [
            {
                "key": "qa:report",
                "everySeconds": 5400,
                "endpoint": "qa-api",
                "paused": True,
                "delivery": {"method": "PUT"},
                "data": {"qa": ["3", "${ENV} $ENV $$ $"]},
            }
        ],
    }
    assert file.variables == VALUES
    assert read_secrets(file, {"ENV": "a", "HOOK": "b"}).endpoints["qa-api"] == {
        "secretHeaders": {"Authorization": "Bearer a"},
        "secretValues": {"HOOK": "b"},
    }


def test_an_editors_schema_accepts_variables_but_not_other_text():
    validator = jsonschema_rs.validator_for(json.loads(schema_text()))

    assert validator.is_valid(yaml.safe_load(FILE))
    for old, new in (("${PAUSED}", "maybe"), ("maxConcurrency", "maxConcurrence")):
        assert not validator.is_valid(yaml.safe_load(FILE.replace(old, new)))


@pytest.mark.parametrize(
    "value",
    ["", "null", "7", "no", "x\n    paused: true", '", "b": "', "[1]", "*a", "<<", "${V}$${", r"\1 # x"],
)
def test_a_value_stays_text_whatever_it_holds(parse, value):
    plain = {"key": "a", "cron": "@daily", "endpoint": "ep_1"}
    as_json = json.dumps({"name": "shop", "schedules": [plain | {"data": {"${V}": "${V}"}}]})

    for text, data in ((HEAD + "    data: ${V}", value), (as_json, {value: value})):
        assert parse(text, V=value).manifest.schedules[0].fields() == plain | {"data": data}


def test_each_missing_name_is_reported_with_other_faults_and_nothing_that_follows_from_it(parse, monkeypatch):
    monkeypatch.setenv("ENV", "qa")

    found = problems(parse, FILE + "    pased: true\n")

    assert [each.line for each in found if "has no value" not in each.detail] == [22]
    assert {each.line for each in found} == {1, 2, 4, 5, 6, 8, 14, 15, 16, 17, 19, 21, 22}
    assert [each.detail.split()[0] for each in found if each.line == 5] == ["${HOST}", "${ENV}"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("data: Dear ${user}", "Write $${ for a literal"),
        ("data: ${v}", "Did you mean ${V}?"),
        ("data: ${V:-x}", "is written ${NAME}"),
        ("data: ${ V }", "is written ${NAME}"),
        ("data: ${V", "is written ${NAME}"),
        ("data: {a: ${V}}", "in quotes"),
        ("data: {paused: 1, '${V}': 2}", "'paused' is repeated"),
        ("${V}: true", "unknown field '${V}'"),
        ("labels: ${V}", "must be a mapping"),
        ("maxOccurrences: ${V}", "must be a whole number"),
        ("maxOccurrences: ${EMPTY}", "must be a whole number"),
        pytest.param("data: " + "${LONG}" * 2, "over the limit of 65,536", id="data too large"),
        pytest.param("data: " + "${LONG}" * 9000, "more than 16 MiB", id="file too large"),
    ],
)
def test_a_fault_has_its_line_and_cause(parse, line, cause):
    (problem,) = problems(parse, f"{HEAD}    {line}\n", V="paused", EMPTY="", LONG="x" * 40_000)

    assert problem.line == 6
    assert cause in problem.detail


def test_the_reading_stops_at_a_thousand_missing_names(parse):
    assert len(problems(parse, HEAD + "    data: " + "".join(f"${{V{n}}}" for n in range(5000)))) == 1000


def test_values_are_read_as_people_write_them():
    text = "# qa\n\n A = 0 9 * * *  # daily\nexport B='a # b'\nC=\"x\\ny\"\nD=\nE=https://a/?b=c#d\nF=${A}"

    assert parse_values(Source("qa.vars", text)) == {
        "A": "0 9 * * *",
        "B": "a # b",
        "C": "x\ny",
        "D": "",
        "E": "https://a/?b=c#d",
        "F": "${A}",
    }


@pytest.mark.parametrize("line", ["B: hush", "hush", "B='hush", "my-name=hush", '{"B": "hush"}', "A=hush"])
def test_a_bad_line_of_values_is_reported_without_its_text(line):
    (problem,) = problems(parse_values, Source("qa.vars", f"A=1\n\n\n{line}\n"))

    assert problem.line == 4
    assert ("line 1 has it too" if line == "A=hush" else "NAME=VALUE") in problem.detail
    assert "hush" not in problem.detail
