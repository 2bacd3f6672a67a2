"""The comparison is made in the client, so it must judge every definition as the server does."""

import random

TIMINGS = [
    {"cron": "@daily"},
    {"cron": "0 0 0 * * *", "timeZone": "UTC"},
    {"cron": "0 0 * * *", "timeZone": "Asia/Calcutta", "maxOccurrences": 5},
    {"everySeconds": 3600},
    {"cron": "0 17 L * *", "cronVersion": 2, "expiresAt": "2030-01-01T01:00:00+01:00"},
    {"cron": "0 0 * * *", "cronVersion": 1, "oncePerDay": True},
    {"cron": "0 9 * * FRI", "cycle": {"weeks": 2}, "startsAt": "2026-06-01T00:00:00Z"},
    {"cron": "0 0 * * *", "calendar": {"name": "bank", "onClosed": "skip", "offset": 0}},
    {"cron": "0 0 * * *", "calendar": {"name": "bank"}},
    {"cron": "0 0 * * *", "calendar": {"name": "bank", "onClosed": "next", "offset": 2}},
    {"everySeconds": 3600, "startsAt": "2026-06-01T02:10:00+02:00"},
    {"at": "2027-06-01T00:00:00.1239Z"},
    {"at": "2027-03-28T01:30", "timeZone": "Europe/London"},
]
SETTINGS = {
    "description": ["", "é"],
    "labels": [{}, {"a": ""}],
    "data": [None, 0, False, 1.0, 1, {}, {"a": None}, {"a": 1e-7, "b": []}, {"b": [], "a": 1e-7}],
    "spreadSeconds": [0, 60],
    "lateness": [{"policy": "catchUp"}, {"policy": "skipAhead"}, {"maxStalenessSeconds": 86_400}],
    "delivery": [{"method": "POST"}, {"body": "data"}, {"onOverlap": "queue"}],
    "retry": [{"maxAttempts": 7}, {"maxAttempts": 10}, {"initialDelaySeconds": 0}],
}


def edited(schedule, chance):
    if chance.random() < 0.3:
        return {name: schedule[name] for name in schedule.keys() & {"key", *SETTINGS}} | chance.choice(
            TIMINGS
        )
    name = chance.choice(list(SETTINGS))
    return schedule | {name: chance.choice(SETTINGS[name])}


def test_diff_lists_exactly_what_the_server_finds_changed(cli, server, file, receiver):
    chance = random.Random(7)
    cli("calendars", "put", "bank")
    schedules = [{"key": f"k{number}"} | chance.choice(TIMINGS) for number in range(80)]
    cli("apply", file(*schedules), "--yes")
    own = {"duebell-file": "ops"}

    for _ in range(3):
        schedules = [edited(schedule, chance) for schedule in schedules]
        listed = {change["name"] for change in cli("diff", file(*schedules), "--json").json["changes"]}
        sent = {
            each["key"]: each | {"url": receiver.url(), "labels": each.get("labels", {}) | own}
            for each in schedules
        }
        results = server.put_many(sent)

        assert listed == {each["schedule"]["key"] for each in results if each["result"] == "replaced"}
        assert 0 < len(listed) < len(schedules)
    cli("diff", file(*schedules), "--exit-code")
