import json

import pytest

from duebell.files.format.durations import parse_duration
from duebell.files.format.problems import FileError
from duebell.files.format.reader import read_manifest
from duebell.files.format.secrets import read_secrets

HEAD = """\
name: shop
endpoints:
  api:
    url: https://app.example/run
    secretHeaders:
      Authorization: Bearer ${API_TOKEN}
schedules:
  - key: report
    endpoint: api
"""
DAILY = 'cron: "@daily"'


def with_fields(*lines):
    """The first of `lines` is line 10."""
    return HEAD + "".join(f"    {line}\n" for line in lines)


def problems(parse, text):
    with pytest.raises(FileError) as raised:
        parse(text)
    return str(raised.value).splitlines()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("at: 2027-07-28T15:00:00Z", {"at": "2027-07-28T15:00:00Z"}),
        ("at: 2027-07-28 15:00:00+01:00", {"at": "2027-07-28 15:00:00+01:00"}),
        ("cron: 0 9 * * 1-5  # weekdays", {"cron": "0 9 * * 1-5"}),
        ("cron:\t0 9 * * *\t", {"cron": "0 9 * * *"}),
        ("everySeconds: 90m", {"everySeconds": 5400}),
        ("everySeconds: 60.0", {"everySeconds": 60}),
        ("everySeconds: 060", {"everySeconds": 60}),
    ],
)
def test_timing_is_read_as_typed(parse, line, expected):
    assert (
        parse(with_fields(line)).manifest.schedules[0].fields()
        == {"key": "report", "endpoint": "api"} | expected
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "labels: {a: no, on: on, v: 1.10, 7: 007}",
            {"labels": {"a": "no", "on": "on", "v": "1.10", "7": "007"}},
        ),
        ("data: {u: https://a.example/?b=1}", {"data": {"u": "https://a.example/?b=1"}}),
        ("paused: no", {"paused": False}),
        ("description: 2027-01-01", {"description": "2027-01-01"}),
        ("delivery: {method: put, onOverlap: Queue}", {"delivery": {"method": "PUT", "onOverlap": "queue"}}),
        (
            "data: [2027-01-01, 12:30, '1', !!str 2, 3, ~]",
            {"data": ["2027-01-01", "12:30", "1", "2", 3, None]},
        ),
        (
            "data: {<<: [&a {x: 1, y: 1}, {x: 2}], y: 3, z: *a}",
            {"data": {"x": 1, "y": 3, "z": {"x": 1, "y": 1}}},
        ),
    ],
)
def test_yaml_spellings_get_the_meaning_that_their_field_calls_for(parse, line, expected):
    assert expected.items() <= parse(with_fields(DAILY, line)).manifest.schedules[0].fields().items()


@pytest.mark.parametrize(
    ("lines", "number", "cause"),
    [
        (["cron: */5 * * * *"], 10, 'in quotes: "*/5 * * * *"'),
        (["cron: * * * * *  # always"], 10, 'in quotes: "* * * * *"'),
        (["cron: @daily"], 10, 'in quotes: "@daily"'),
        (["cron: 0 0 30 2 *"], 10, "never matches"),
        (["at: 2027-07-28"], 10, "no time of day"),
        (["at: 2027-07-28T09:00"], 10, "Add timeZone"),
        (["at: 2027-07-28T09:00Z", "maxOccurrences: 2"], 11, "Only repeating"),
        (["everySeconds: 30s"], 10, "from 60 to"),
        (["everySeconds: 1 month"], 10, "not a duration"),
        (["everySeconds: 1h", "timeZone: UTC"], 11, "no effect"),
        (["delaySeconds: 60"], 10, "every apply would move"),
        (["paused: true"], 8, "exactly one of cron"),
        ([DAILY, DAILY], 11, "line 10 has it too"),
        ([DAILY, "timeZone: Europe/Londn"], 11, "Europe/London"),
        ([DAILY, "timezone: UTC"], 11, "Did you mean timeZone?"),
        ([DAILY, "time_zone: UTC"], 11, "Did you mean timeZone?"),
        ([DAILY, "method: GET"], 11, "belongs under delivery"),
        ([DAILY, "retry:", "  maxAtempts: 3"], 12, "Did you mean maxAttempts?"),
        ([DAILY, "retry: {maxAttempts: 51}"], 11, "50"),
        ([DAILY, "url: https://app.example"], 11, "exactly one of endpoint and url"),
        ([DAILY, "startsAt: 2028-01-01T00:00Z", "endsAt: 2027-01-01T00:00Z"], 12, "before startsAt"),
        ([DAILY, "labels: {duebell-file: other}"], 11, "from the file's name"),
        ([DAILY, "labels:", "  colour: #fff"], 12, "in quotes"),
        ([DAILY, "description: note: this"], 11, "in quotes"),
        ([DAILY, "description: !important"], 11, "YAML tag"),
        (
            [DAILY, "labels:", "    a: b", "  c: d"],
            13,
            "expected key while parsing a block mapping from line 8",
        ),
        ([DAILY, "description: *missing"], 11, "alias"),
        ([DAILY, "description: \x1b"], 11, "U+001B"),
        ([DAILY, "description: " + "é" * 99, "data: \x1b", "paused: true"], 12, "U+001B"),
        ([DAILY, 'description: "C:\\users"'], 11, "hexdecimal number"),
        ([DAILY, "retry:", "\tmaxAttempts: 1"], 12, "at column 5"),
        ([DAILY, "data: {dryRun: no}"], 11, '"no" or false'),
        ([DAILY, "data: {zip: 01234}"], 11, '"01234"'),
        ([DAILY, "data: .inf"], 11, "JSON has no number"),
        ([DAILY, 'data: {"a": NaN}'], 11, "JSON has no number"),
        ([DAILY, "data: -Infinity"], 11, "JSON has no number"),
        ([DAILY, 'data: "\\ud800"'], 11, "invalid Unicode character escape"),
        ([DAILY, "data: &a [*a]"], 11, "alias"),
        ([DAILY, "data: " + "[" * 65 + "]" * 65], 11, "64 levels"),
        ([DAILY, "data: " + "[" * 200], 11, "levels deep"),
        ([DAILY, "data: " + "x" * 65_535], 11, "65,537 bytes"),
    ],
)
def test_a_fault_is_reported_once_with_line_and_cause(parse, lines, number, cause):
    (problem,) = problems(parse, with_fields(*lines))
    assert problem.startswith(f"jobs.yaml:{number}: ")
    assert cause in problem


@pytest.mark.parametrize(
    ("old", "new", "number", "cause"),
    [
        ("name: shop\n", "", 1, "no name"),
        ("endpoint: api", "endpoint: apu", 9, "Did you mean api?"),
        ("name: shop", "```yaml\nname: shop", 1, "not valid YAML or JSON at column 1"),
        ("key: report", "key: sch_1", 8, "cannot start with sch_"),
        ("https://", "https://ops:s3cr3t@", 4, "Remove the credentials"),
        ("/run", "/${PATH}", 4, "add PATH: ${VARIABLE} under secretValues"),
        ("/run", "/$${PATH}", 3, "Add PATH: ${VARIABLE} under secretValues"),
        ("app.example/run", "${HOST}/run\n    secretValues: {HOST: '${H}'}", 4, "only in the path and query"),
        ("secretHeaders", "secretValues", 3, "does not use the secret value Authorization"),
        ("endpoint: api", "url: https://app.example/${PATH}", 9, "define an endpoint"),
        ("endpoint: api", "url: https://app.example/$${PATH}", 9, "Only an endpoint's URL"),
        ("name: shop", "project:\nname: shop", 1, "project: has no value"),
        ("name: shop", "project: ''\nname: shop", 1, "project: must be 1 to 200"),
        ("${API_TOKEN}", "s3cr3t", 6, "environment variable"),
        ("${API_TOKEN}", "$API_TOKEN", 6, "${NAME}"),
        ("secretHeaders", "headers", 6, "move the header to secretHeaders"),
        (
            "secretHeaders:\n      Authorization: Bearer ${API_TOKEN}",
            "secretHeader: {}",
            5,
            "Did you mean secretHeaders?",
        ),
        ("Authorization", "Host", 6, "controls this header"),
        ("name:", "apiVersion: v1\nname:", 1, "duebell import kubernetes"),
        ('"@daily"\n', '"@daily"\n---\nname: two\n', 12, "second YAML document"),
    ],
)
def test_faults_outside_a_schedules_settings_are_reported_too(parse, old, new, number, cause):
    (problem,) = problems(parse, with_fields(DAILY).replace(old, new))
    assert problem.startswith(f"jobs.yaml:{number}: ")
    assert cause in problem
    assert "s3cr3t" not in problem


@pytest.mark.parametrize(
    "text", ["", "# nothing", "words", "- a", "name: a\nschedules: {a: b}", "%YAML 9.9\n---"]
)
def test_a_file_of_another_shape_is_refused(parse, text):
    assert problems(parse, text)[0].startswith("jobs.yaml:")


def test_all_faults_are_reported_together(parse):
    text = (
        with_fields("cron: 61 * * * *", "timeZone: Mars", "pased: true") + "  - key: report\n    at: soon\n"
    )
    assert [problem.split(":")[1] for problem in problems(parse, text)] == [
        "10",
        "11",
        "12",
        "13",
        "13",
        "14",
    ]


def test_far_too_much_data_is_refused_before_its_end_is_read(parse):
    (problem,) = problems(parse, with_fields(DAILY, "data: [" + "1," * 70_000 + " never closed"))
    assert problem.startswith("jobs.yaml:11: this is over the limit of 65,536 bytes")


def test_an_alias_bomb_is_refused(parse):
    levels = [f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    (problem,) = problems(parse, with_fields(DAILY, "data:", "  l0: &l0 x", *levels))
    assert "aliases expand" in problem


@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_means_what_it_means_to_a_json_reader(parse, ascii_only):
    data = {"text": "😀 \\ud83d\\😀 \u2028 \x85\x7f/é", "numbers": [1e22, 10**40, -0.5], "k" * 2000: None}
    schedule = {"key": "a", "everySeconds": 60, "endpoint": "ep_01", "data": data}
    text = json.dumps({"name": "shop", "schedules": [schedule]}, indent="\t", ensure_ascii=ascii_only)
    assert parse(text).manifest.schedules[0].fields() == schedule


def test_half_of_a_surrogate_pair_in_json_is_refused(parse):
    (problem,) = problems(parse, '{"name":\n"\\ud800", "schedules": []}')
    assert problem.startswith("jobs.yaml:2: not valid YAML or JSON")


def test_a_file_saved_on_windows_reads_like_a_clean_one(parse, zones, tmp_path):
    text = with_fields(DAILY, "description: Café")
    path = tmp_path / "jobs.yaml"
    path.write_bytes(text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_manifest(path, zones).manifest == parse(text).manifest
    path.write_bytes(text.encode("cp1252"))
    with pytest.raises(FileError, match=r"jobs\.yaml:11: this is not UTF-8"):
        read_manifest(path, zones)
    path.write_bytes(b"\xef\xbb\xbfname: a\n\xe9")
    with pytest.raises(FileError, match=r"jobs\.yaml:2: this is not UTF-8"):
        read_manifest(path, zones)


def test_a_file_past_the_size_limit_is_refused_unparsed(zones, tmp_path):
    path = tmp_path / "jobs.yaml"
    path.write_bytes(b"[" * (16 * 1024 * 1024 + 1))
    with pytest.raises(FileError, match="larger than 16 MiB"):
        read_manifest(path, zones)


def test_a_later_fault_is_placed_at_its_field_or_else_its_schedule(parse):
    file = parse(with_fields(DAILY))
    assert [file.schedule_problem("report", field, "").line for field in ("cron", "at", "")] == [10, 8, 8]
    assert str(file.endpoint_problem("api", "refused")) == "jobs.yaml:3: refused"


def test_secrets_are_filled_from_the_environment(parse):
    file = parse(with_fields(DAILY).replace("Bearer ${API_TOKEN}", "$$ ${A} ${base64:B}"))
    assert read_secrets(file, {"A": "${B}\n", "B": "a:b"}).endpoints["api"]["secretHeaders"] == {
        "Authorization": "$ ${B} YTpi"
    }


@pytest.mark.parametrize(
    ("value", "cause"),
    [(None, "is not set"), ("", "is empty"), ("s3\ncr3t", "cannot be used.*no line breaks")],
)
def test_an_unusable_variable_is_named_with_its_line(parse, value, cause):
    with pytest.raises(FileError, match=f"jobs.yaml:6: Authorization: .* API_TOKEN {cause}") as raised:
        read_secrets(parse(with_fields(DAILY)), {} if value is None else {"API_TOKEN": value})
    assert "cr3t" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("45", 45), (" 2D ", 172_800), ("1H 30M", 5400), ("1.5 hours", 5400), ("1w", 604_800)],
)
def test_durations_are_read_as_people_type_them(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-5", "1.5", "0.5s", "1h30", "5ms", "1:30", "1y"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(ValueError, match="is not a"):
        parse_duration(text)
