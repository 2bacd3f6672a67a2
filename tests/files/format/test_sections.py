"""What is wrong with a calendar, an alert or an endpoint's credentials is reported at its line."""

import pytest

from tests.support.terminal import run_duebell

AUTH = "endpoints: {api: {url: 'https://example.com/', auth: {tokenUrl: 'https://example.com/t', %s}}}"


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ("calendars: {bank: {closed: [25/12/2027]}}", "year first"),
        ("calendars: {bank: {close: []}}", "Did you mean closed?"),
        ("calendars: {bank: {holidays: {country: GB, subdivision: ENGL}}}", "The nearest is ENG."),
        ("calendars: {bank: {holidays: {}}}", "exactly one of country and market"),
        ("alerts: {chat: {format: slack, url: 'https://example.com/s3cret'}}", "environment variable"),
        ("alerts: {chat: {url: '${HOOK}'}}", "the format json takes endpoint"),
        ("alerts: {default: {endpoint: api}}", "no endpoint of that name"),
        ("alerts: {mail: {format: email, to: [nobody]}}", "not a mail address"),
        (AUTH % "clientId: a", "auth.clientSecret: is required"),
        (AUTH % "clientId: a, clientSecret: s3cret", "environment variable"),
    ],
)
def test_a_fault_has_its_line_and_repeats_no_secret(section, said):
    ran = run_duebell("validate", "-", stdin=f"name: ops\n{section}\nschedules: []\n")

    assert ran.code == 1 and ran.err.startswith("<stdin>:2: ")
    assert said in ran.err and "s3cret" not in ran.err


def test_the_cron_version_decides_what_an_expression_may_hold():
    text = "name: ops\nschedules:\n- {key: a, url: 'https://example.com/', cron: 0 9 L * *%s}\n"

    assert "cronVersion" in run_duebell("validate", "-", stdin=text % "").err
    assert run_duebell("validate", "-", stdin=text % ", cronVersion: 2").code == 0
