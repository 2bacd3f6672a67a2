import pytest

from tests.files.importers.importing import invoke, run_import

OPTIONS = ("--repository", "acme/shop", "--ref", "main")
SCHEDULE = "  schedule:\n    - cron: '20/15 5 * * MON'\n"
DISPATCH = "  workflow_dispatch:\n"


@pytest.fixture
def convert(tmp_path):
    def run(events, condition="true"):
        text = f"on:\n{events}# github.event.schedule\njobs:\n  a:\n    if: {condition}\n"
        (tmp_path / "nightly.yml").write_text(text)
        return run_import("", "github", str(tmp_path), *OPTIONS)

    return run


def test_each_schedule_dispatches_its_workflow_once(convert, tmp_path):
    (tmp_path / "ci.yaml").write_text("on: [push]\n")
    imported = convert(SCHEDULE + "    - {cron: '0 9 * * *', timezone: US/Eastern}\n" + DISPATCH)

    assert [(each["cron"], each["timeZone"], each["data"], each["retry"]) for each in imported.schedules] == [
        ("20/15 5 * * MON", "UTC", {"ref": "main"}, {"maxAttempts": 1}),
        ("0 9 * * *", "America/New_York", {"ref": "main"}, {"maxAttempts": 1}),
    ]
    [endpoint] = imported.file.manifest.endpoints.values()
    assert endpoint.url == "https://api.github.com/repos/acme/shop/actions/workflows/nightly.yml/dispatches"
    assert endpoint.secret_headers == {"Authorization": "Bearer ${ACME_SHOP_GITHUB_TOKEN}"}
    assert (imported.status, "ci.yaml:1: ignored" in imported.report) == (0, True)


@pytest.mark.parametrize(
    ("events", "condition", "cause"),
    [
        (SCHEDULE, "true", "Add workflow_dispatch"),
        (SCHEDULE + DISPATCH + "    inputs: {env: {required: true}}\n", "true", "the input 'env'"),
        (SCHEDULE + DISPATCH, "github.event.schedule == '0 1 * * *'", "line 8 reads github.event.schedule"),
        (SCHEDULE + DISPATCH, "github.event_name == 'schedule'", "Treat the two alike"),
        ("  schedule: [{cron: '@daily'}]\n" + DISPATCH, "true", "five time fields"),
        ("  schedule: [{cron: '0 1 * * *', timeZone: Asia/Tokyo}]\n" + DISPATCH, "true", "'timeZone' is not"),
        ("  schedule: [{cron: '0 1 * * *', timezone: Mars}]\n" + DISPATCH, "true", "not a known time zone"),
        ("  schedule: ['0 1 * * *']\n" + DISPATCH, "true", "has no cron"),
        ("  schedule:\n    cron: '0 1 * * *'\n" + DISPATCH, "true", "must be a list"),
    ],
)
def test_a_schedule_that_a_dispatch_would_not_match_is_left_out(convert, events, condition, cause):
    imported = convert(events, condition)
    assert (imported.schedules, imported.status, cause in imported.report) == ([], 3, True)


def test_what_a_dispatched_run_sees_differently_is_pointed_out(convert):
    imported = convert(
        "  schedule: [{cron: '* * * * *'}]\n"
        + DISPATCH
        + "    inputs: {dry: {required: true, default: false}}\n",
        "github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'",
    )
    assert imported.status == 0
    for warning in ("inputs' defaults", "event's name", "every five minutes", "Remove schedule"):
        assert warning in imported.report


@pytest.mark.parametrize(
    "typed", ["https://github.com/acme/shop.git", "git@github.com:acme/shop", " acme/shop/"]
)
def test_a_repository_may_be_given_by_its_address(convert, tmp_path, typed):
    expected = convert(SCHEDULE + DISPATCH).output
    assert (
        invoke("github", str(tmp_path / "nightly.yml"), "--ref", "main", "--repository", typed).stdout
        == expected
    )


def test_bad_arguments_and_a_folder_without_schedules_give_no_file(convert, tmp_path):
    for arguments, status in (
        ([str(tmp_path), *OPTIONS], 1),
        (["-", *OPTIONS], 2),
        ([str(tmp_path), "--repository", "acme/../x", "--ref", "main"], 2),
    ):
        result = invoke("github", *arguments)
        assert (result.exit_code, result.stdout) == (status, "")
