"""`duebell calendars`, and calendars in a schedules file."""

PAYROLL = {"key": "payroll", "cron": "0 9 4 * *", "calendar": {"name": "bank", "onClosed": "next"}}
MOVE = "next run of payroll: Mon 2027-01-04 09:00 UTC -> Tue 2027-01-05 09:00 UTC"


def next_day(server):
    return server.schedule("payroll")["nextRunAt"][:10]


def test_an_import_shows_its_moves_asks_and_keeps_the_rest(cli, server, receiver, tmp_path):
    cli("calendars", "put", "bank", "--weekend", "sunday, Sat", "--closed", "2027/3/1", "--country", "gb")
    server.put("payroll", **PAYROLL, url=receiver.url())
    (dates := tmp_path / "closed.csv").write_text("date,name\r\n2027-01-04,Stocktaking\r\n")
    command = ("calendars", "import", "bank", dates)

    assert cli(*command, "--dry-run").rows == [
        "closed gains: 2027-01-04",
        MOVE,
        "Dry run: bank would be replaced.",
    ]
    cli(*command, code=2)
    assert next_day(server) == "2027-01-04"
    cli(*command, typed="y\n")

    assert next_day(server) == "2027-01-05"
    stored = cli("calendars", "show", "bank", "--json").json
    assert (stored["closed"], stored["holidays"]["country"]) == (["2027-01-04", "2027-03-01"], "GB")
    assert (
        "Tue 2027-01-05 09:00 +00:00 moved from Mon 2027-01-04"
        in cli("schedules", "upcoming", "payroll").rows
    )
    assert "closed loses: 2027-03-01" in cli(*command, "--replace", "--yes").rows
    assert "still use" in cli.refusal("calendars", "delete", "bank", "--yes")


def test_upcoming_lists_the_runs_that_a_calendar_drops(cli, server, receiver):
    cli("calendars", "put", "bank", "--country", "GB", "--subdivision", "ENG")
    server.put("daily", cron="0 9 * * *", calendar={"name": "bank"}, url=receiver.url())

    rows = cli("schedules", "upcoming", "daily", "-n", 1).rows

    assert rows[2].endswith("does not run: New Year's Day") and rows[-1] == "Mon 2027-01-04 09:00 +00:00 -"
    assert "Fri 2027-01-01 closed New Year's Day" in cli("calendars", "show", "bank").rows


def test_a_bad_value_names_its_flag(cli):
    for flag, value in (("--closed", "4/1/2027"), ("--country", "Atlantis"), ("--weekend", "S")):
        assert flag in cli.refusal("calendars", "put", "bank", flag, value, code=2)

    assert cli("calendars", "list", "--json").json == []


def test_a_file_puts_a_calendar_before_its_schedules_and_foresees_their_runs(cli, server, file):
    path = file(PAYROLL, calendars={"bank": {"closed": ["2027-01-04"], "holidays": {"country": " gb"}}})
    reader = {"DUEBELL_API_KEY": server.with_key("schedules:read", "endpoints:read").key}

    changes = cli("diff", path, "--json").json["changes"]
    assert cli("diff", path, "--json", env=reader).json["changes"] == changes
    assert server.items("/v1/calendars") == []
    cli("apply", path, "--yes")

    real = [each["at"] for each in server.get("/v1/schedules/payroll/upcoming", count=3)["times"]]
    assert changes[-1]["nextRuns"]["new"] == real and real[0].startswith("2027-01-05")
    cli("diff", path, "--exit-code")
    path.write_text(cli("export").out)
    cli("diff", path, "--exit-code")
    assert "2027-01-04" in path.read_text()


def test_a_changed_calendar_is_a_difference_with_its_moves(cli, server, file):
    cli("apply", file(PAYROLL, calendars={"bank": {}}), "--yes")
    path = file(PAYROLL, calendars={"bank": {"closed": "2027-01-04"}})

    rows = cli("diff", path, "--exit-code", code=6).rows
    assert rows[:3] == ["~ calendar bank", "closed gains: 2027-01-04", MOVE]
    cli("apply", path, "--yes")
    assert next_day(server) == "2027-01-05"


def test_holidays_are_expanded_anew_only_where_that_is_shown(cli, server, file):
    bank = {"holidays": {"market": "NYSE"}}
    cli("apply", file(calendars={"bank": bank}), "--yes")
    server.advance("2028-01-01T00:00:00Z")

    cli("apply", file(calendars={"bank": bank}), "--yes")

    assert server.get("/v1/calendars/bank")["calendar"]["holidays"]["knownThrough"] == "2037-12-31"
    assert "holidays gains: 2038-01-01" in cli("diff", file(calendars={"bank": bank | {"weekend": []}})).out
    assert "holidays gains: 2038-01-01" in cli("calendars", "refresh", "bank", "--yes").out


def test_a_calendar_that_is_missing_or_never_open_stops_the_apply(cli, server, file):
    never = {"bank": {"weekend": "MON TUE WED THU FRI SAT SUN"}}

    assert "no calendar named bank" in cli.refusal("apply", file(PAYROLL), "--yes")
    assert "leaves it no run" in cli.refusal("apply", file(PAYROLL, calendars=never), "--yes")
    assert server.items("/v1/calendars") == server.items("/v1/endpoints") == []
