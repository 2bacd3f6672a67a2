"""The commands edit through `definition`, and lose nothing of it."""

import json
from random import Random

import yaml

from duebell.definition.fields import SETTINGS
from duebell.service.answers import views
from tests.support.definitions import bodies


def test_an_update_keeps_a_body_of_null(cli, server, receiver):
    server.put("job", cron="@daily", url=receiver.url(), delivery={"body": "data"}, data=None)

    cli("schedules", "update", "job", "--description", "x")
    server.advance("2027-01-02T00:00:00Z")

    assert [call.body for call in receiver.calls] == [b"null"]


def test_a_dry_run_shows_the_runs_that_the_schedule_then_has(cli, server, receiver):
    before = server.put("job", cron="0 9 * * *", url=receiver.url())["schedule"]
    update = ("schedules", "update", "job", "--spread", "2h", "--max-occurrences", "2")

    assert "job would be updated" in cli(*update, "--dry-run").out
    promised = cli(*update, "--dry-run", "--json").json["upcoming"]
    assert server.schedule("job") == before
    cli(*update)

    assert len(promised) == 2
    assert cli("schedules", "upcoming", "job", "--json").json["times"] == promised
    assert cli("schedules", "upcoming", "job").rows[-1].startswith("Sat 2027-01-02")


def test_every_setting_has_a_flag_and_is_shown(cli, server, receiver):
    endpoint = server.post("/v1/endpoints", {"url": receiver.url()})["endpoint"]["id"]
    cli("calendars", "put", "bank")
    left = set(SETTINGS.values())
    for body in bodies(Random(2), 200, calendar="bank"):
        given = {field: value for field in SETTINGS.values() if (value := field.value_in(body)) is not None}
        if "cron" not in body or not left & given.keys():
            continue
        left -= given.keys()
        flags = [each for field, value in given.items() for each in _flag(field, value)]
        flags += ["--data", json.dumps(body.get("data"))]
        cli("schedules", "replace", "job", "--cron", "@daily", "--to", endpoint, *flags)

        stored, shown = server.schedule("job"), cli("schedules", "show", "job").out
        assert {field: field.value_in(stored) for field in given} == given
        assert all(field.label in shown for field, value in given.items() if value)
    assert not left


def _flag(field, value):
    if field.type == "switch":
        return [field.flag if value else f"--no{field.flag[1:]}"]
    return [field.flag, str(value)]


def test_an_export_of_any_definitions_applies_back_unchanged(cli, server, receiver, tmp_path):
    cli("calendars", "put", "bank", "--closed", "2027-06-01")
    operations = [
        {"op": "put", "ref": f"job-{number}", "schedule": body | {"url": receiver.url()}}
        for number, body in enumerate(bodies(Random(3), 60, calendar="bank"))
    ]
    for operation in operations:
        operation["schedule"]["labels"] = {"duebell-file": "all"}
    server.post("/v1/batch", {"operations": operations})
    before = server.items("/v1/schedules", include="definition")
    assert any(each["definition"].get("data", 0) is None for each in before)
    path = tmp_path / "all.yaml"

    path.write_text(cli("export").out)

    # Some expire before their first time, and an export leaves out what has completed.
    completed = sorted(each["key"] for each in before if each["status"] == "completed")
    plan = cli("diff", path, "--json").json
    assert (plan["changes"], plan["leftovers"], plan["unchanged"]) == ([], completed, 60 - len(completed))
    assert len(completed) < 15
    cli("projects", "create", "copy")
    warned = cli("apply", path, "--yes", "--project", "copy").err
    original = yaml.safe_load(path.read_text())
    runnable = [each for each in original["schedules"] if f"{each['key']}: it has no time left" not in warned]
    assert len(runnable) > 40
    assert yaml.safe_load(cli("export", "--project", "copy").out) == original | {"schedules": runnable}


def test_a_file_tells_a_body_of_null_from_an_empty_one(cli, server, file):
    for data in ({}, {"data": None}, {}):
        cli("apply", file({"key": "job", "cron": "@daily", "delivery": {"body": "data"}} | data), "--yes")

        assert ("data" in server.schedule("job")["definition"]) == bool(data)


NEWER = {"colour": "red", "retry": {"maxAttempts": 2, "jitter": 1}}


def test_export_and_apply_keep_the_fields_of_a_newer_server(cli, file, monkeypatch):
    job = {"key": "job", "cron": "@daily", "retry": {"maxAttempts": 2}}
    cli("apply", file(job), "--yes")
    real = views.definition_of
    monkeypatch.setattr(views, "definition_of", lambda schedule: real(schedule) | NEWER)

    assert NEWER.items() <= yaml.safe_load(cli("export").out)["schedules"][0].items()
    assert "Nothing to change" in cli("diff", file(job)).out
    # This server reads the fields out and cannot take them in, so its refusal shows that they were sent.
    assert "colour: Unknown field" in cli("apply", file(job | {"cron": "@hourly"}), "--yes", code=1).err
