"""One schedules file for several projects: variables, and `project`."""

import pytest

from tests.commands.snapshots import everything
from tests.support.manual import Reader
from tests.support.terminal import run_duebell

DAILY = {"key": "a", "cron": "@daily"}


def key_of_new_project(server, name):
    server.post("/v1/projects", {"name": name})
    return server.with_key(project=name)


def test_the_page_makes_staging_and_production(server, receiver, tmp_path):
    env, hosts = {"DUEBELL_URL": server.url}, {}
    for name, host in (("staging", "staging"), ("production", "app")):
        env[f"{name.upper()}_KEY"] = key_of_new_project(server, name).key
        env[f"{name.upper()}_TOKEN"] = f"{name}-token"
        hosts[f"https://{host}.example.com"] = receiver.url(f"/{host}")

    with Reader(tmp_path, env, hosts) as reader:
        reader.follow("docs/environments.md")
    server.advance("2027-01-01T06:30:00Z")

    calls = [(each.path, each.headers["authorization"], each.json["data"]) for each in receiver.calls]
    assert calls == [
        *[("/staging/jobs", "Bearer staging-token", {"environment": "staging"})] * 6,
        ("/app/jobs", "Bearer production-token", {"environment": "production"}),
    ]


def test_another_projects_key_changes_nothing(cli, server, file):
    staging, production = (key_of_new_project(server, name) for name in ("staging", "production"))
    as_production = {"env": {"DUEBELL_API_KEY": production.key}}
    id = production.get("/v1/me")["project"]["id"]
    cli("apply", file(DAILY, project="${ENV}"), "--var", f"ENV={id}", "--yes", **as_production)
    before = [everything(each) for each in (server, staging, production)]
    path = file(DAILY | {"key": "b"}, project="${ENV}")

    for command in (("diff",), ("apply", "--yes", "--prune", "--take-over")):
        refusal = cli.refusal(*command, path, "--var", "ENV=staging", **as_production)
        assert refusal.startswith(f"{path}:3: project: this file is for staging, but")
        assert "of the project default" in cli.refusal(*command, path, "--var", "ENV=staging")
        assert "project: must be" in cli.refusal(*command, path, "--var", "ENV=", **as_production)

    assert [everything(each) for each in (server, staging, production)] == before
    assert [each["key"] for each in production.items("/v1/schedules")] == ["a"]


def test_any_key_reads_itself_and_its_project(server):
    project = server.post("/v1/projects", {"name": "staging"})["project"]
    for request in ({"scopes": ["endpoints:claim"]}, {"metrics": True}):
        made = server.post("/v1/keys", {"project": "staging", **request})
        answer = server.call("GET", "/v1/me", headers={"Authorization": f"Bearer {made['secret']}"})
        assert answer["key"]["lastUsedAt"] is not None
        assert answer == {
            "key": made["key"] | {"lastUsedAt": answer["key"]["lastUsedAt"]},
            "project": project,
        }


def test_later_values_win_and_a_diff_shows_only_those_in_use(cli, file, tmp_path):
    path = file(DAILY | {"data": "${A} ${B} ${C}"})
    first, second = tmp_path / "first.vars", tmp_path / "second.vars"
    first.write_text("A=1\nB=1\nC=1\nOTHER=hush\n")
    second.write_text("B=2\r\nC=2\r\n", encoding="utf-8-sig")
    values = ("--var", "C=3=3", "--var-file", first, "--var-file", second)

    shown = cli("diff", path, *values, "--var", "TYPO=hush")

    assert shown.rows[:3] == ['${A} is "1"', '${B} is "2"', '${C} is "3=3"']
    assert 'data: "1 2 3=3"' in shown.rows
    assert shown.err.startswith("Warning: --var TYPO fills nothing.")
    assert "hush" not in shown.out + shown.err
    assert cli("apply", path, *values, "--yes", "--json").json["variables"] == {
        "A": "1",
        "B": "2",
        "C": "3=3",
    }
    cli("diff", path, *values, "--exit-code")
    cli("diff", path, *values, "--var", "A=other", "--exit-code", code=6)


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ((), 1, "${A} has no value"),
        (("--var", "A"), 2, "NAME=VALUE"),
        (("--var", "${A}=1"), 2, "A name has letters"),
        (("--var", "A=1", "--var", "A=2"), 2, "given twice"),
        (("--var", "A=\udcff"), 2, "not UTF-8"),
        (("--var-file", "missing.vars"), 1, "missing.vars: cannot be read"),
    ],
)
def test_bad_values_are_refused(file, flags, code, cause):
    ran = run_duebell("validate", file(DAILY | {"data": "${A}"}), *flags)

    assert (ran.code, ran.out) == (code, "")
    assert cause in ran.err
