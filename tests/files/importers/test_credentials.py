import re

import pytest

from tests.files.importers.importing import import_crontab

HOST = "https://hooks.example"
SECRET = "q8ZrT2mXv9LkP4wYb7NcD1sH"
RUNNER = ("--runner", "https://runner.example/")


def shown(imported):
    return (imported.output + imported.report).lower()


@pytest.mark.parametrize(
    ("above", "target", "written"),
    [
        ("", f"/services/T01/B02/{SECRET}", "/services/T01/B02/${CRONTAB_HOOKS_EXAMPLE_PATH}"),
        ("", f"/T0A1B2C3D4/B9Z8Y7X6W5/{SECRET}/fail", "/${CRONTAB_HOOKS_EXAMPLE_PATH}/fail"),
        ("", f"/run?token={SECRET}&full=1", "/run?token=${CRONTAB_HOOKS_EXAMPLE_TOKEN}&full=1"),
        ("", "/run?key=q8zrt", "/run?key=${CRONTAB_HOOKS_EXAMPLE_KEY}"),
        ("", f"/run?{SECRET}", "/run?${CRONTAB_HOOKS_EXAMPLE_QUERY}"),
        ("PING_KEY=q8zrt", "/$PING_KEY/run", "/${PING_KEY}/run"),
        ("API_TOKEN=q8zrtopen", "/bot$API_TOKEN/run", "/bot${API_TOKEN}/run"),
        (f"CHECK={SECRET}", "/$CHECK", "/${CHECK}"),
        ("", "/bot$BOT_TOKEN/run?k=$API_KEY", "/bot${BOT_TOKEN}/run?k=${API_KEY}"),
        ("", "/run?token=$T", "/run?token=${T}"),
        (f"# was {SECRET}", f"/{SECRET}", "/${CRONTAB_HOOKS_EXAMPLE_PATH}"),
    ],
)
def test_a_secret_in_a_path_or_query_becomes_a_variable(above, target, written):
    imported = import_crontab(f'{above}\n@daily curl "{HOST}{target}"\n')
    _, endpoint = imported.only()
    names = re.findall(r"\$\{(\w+)\}", written)
    assert endpoint["url"] == HOST + written
    assert endpoint["secretValues"] == {name: f"${{{name}}}" for name in names}
    assert all(f"  {name}: " in imported.report for name in names)
    assert "q8zrt" not in shown(imported)


def test_a_secret_variable_that_holds_a_whole_url_keeps_only_its_host_in_view():
    imported = import_crontab(f"SECRET_HOOK={HOST}/q8zrt/open\n@daily curl $SECRET_HOOK\n")
    assert imported.only()[1]["url"] == HOST + "/${CRONTAB_HOOKS_EXAMPLE_PATH}"


@pytest.mark.parametrize(
    "header",
    [f"X-Hook: {SECRET}", f"Referer: {HOST}/?sig=q8zrt", "X-Amz-Security-Token: q8zrt", "AccessKey: q8zrt"],
)
def test_a_secret_in_a_header_of_any_name_becomes_a_variable(header):
    imported = import_crontab(f"@daily curl -H '{header}' {HOST}/run\n")
    assert list(imported.only()[1]["secretHeaders"]) == [header.partition(":")[0]]
    assert "q8zrt" not in shown(imported)


def test_a_secret_in_the_runners_url_becomes_a_variable():
    imported = import_crontab("@daily backup.sh\n", "--runner", f"{HOST}/run?token={SECRET}")
    assert imported.only()[1]["url"] == HOST + "/run?token=${CRONTAB_HOOKS_EXAMPLE_TOKEN}"


@pytest.mark.parametrize(
    "command",
    [
        f"backup.sh && curl {HOST}/5f1c9a52-7d3e-4b8a-9c60-2e4f6a8b0d1c",
        "backup.sh && curl hooks.example/5f1c9a52-7d3e-4b8a-9c60-2e4f6a8b0d1c",
        f"curl -k '{HOST}/run?key=q8zrt'",
        f"notify {SECRET}",
        f"/opt/{SECRET}",
        f"""curl --json '{{"routing_key":"5f1c9a527d3e4b8a"}}' {HOST}/run""",
        f"""curl --json '{{"callback":"{HOST}/5f1c9a527d3e4b8a"}}' {HOST}/run""",
    ],
)
@pytest.mark.parametrize("options", [(), RUNNER])
def test_a_job_with_a_secret_that_cannot_become_a_variable_is_left_out(command, options):
    imported = import_crontab(f"@daily {command}\n", *options)
    assert (imported.schedules, imported.status) == ([], 3)
    assert not re.search("q8zrt|5f1c9a52", shown(imported))


def test_comments_and_the_runners_environment_do_not_carry_a_secret_along():
    check = "5f1c9a52-7d3e-4b8a-9c60-2e4f6a8b0d1c"
    imported = import_crontab(f"CHECK={check}\nMODE=full\n# Check {check}\n@daily backup.sh\n", *RUNNER)
    assert imported.only()[0]["data"]["env"] == {"MODE": "full"}
    assert check not in shown(imported)


def test_an_ordinary_word_under_a_secret_name_does_not_stop_other_jobs():
    imported = import_crontab(f"@daily curl '{HOST}/flush?key=reports'\n@daily curl {HOST}/reports\n")
    assert (len(imported.schedules), imported.status) == (2, 0)


def test_changing_a_secret_in_a_url_changes_nothing_in_the_file():
    first, second = (import_crontab(f"@daily curl {HOST}/{each}\n") for each in (SECRET, SECRET[::-1]))
    assert first.output == second.output


def test_adding_a_job_does_not_hand_it_the_variable_of_another():
    def variables(*hours):
        imported = import_crontab("".join(f"0 {h} * * * curl {HOST}/{SECRET}{h}\n" for h in hours))
        endpoints = imported.file.manifest.endpoints
        return [next(iter(endpoints[each["endpoint"]].secret_values)) for each in imported.schedules]

    before, after = variables(5, 6), variables(5, 6, 1)
    assert (after[:2], len(set(after))) == (before, 3)
