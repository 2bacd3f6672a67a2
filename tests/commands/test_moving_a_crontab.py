from tests.commands.snapshots import everything
from tests.files.importers.original_requests import needs_curl_and_wget, receiver, run_originals
from tests.files.importers.sample_crontab import NAME, SECRETS, TIME_ZONE, crontab_text, sample_lines


@needs_curl_and_wget
def test_300_lines_import_and_apply_and_then_send_what_cron_would_have(cli, server, tmp_path):
    with receiver() as (base_url, received):
        lines = sample_lines(base_url)
        run_originals(lines, tmp_path)
        originals = {request.line: request.essence() for request in received}
        received.clear()
        imported = cli(
            "import",
            "crontab",
            "-",
            "--time-zone",
            TIME_ZONE,
            "--name",
            NAME,
            stdin=crontab_text(lines),
            code=3,
        )
        assert "300 lines: 219 converted" in imported.err

        applied = cli("apply", "-", "--yes", stdin=imported.out, env=SECRETS)
        before = everything(server)
        again = cli("apply", "-", "--yes", "--prune", stdin=imported.out, env=SECRETS)
        server.advance("2027-01-01T00:00:00Z")

        assert again.out == "Nothing to change; 219 schedules unchanged.\n"
        assert (everything(server), received) == (before, [])
        assert not any(secret in applied.out + applied.err for secret in (*SECRETS.values(), "whsec_"))
        # Each schedule is paused after its first run, so that a month's wait for the last one stays short.
        schedules = server.items("/v1/schedules")
        for until in ("01-01T01", "01-02T00", "01-04T00", "02-02T00"):
            server.advance(f"2027-{until}:00:00Z")
            done = [each["id"] for each in schedules if each["nextRunAt"] <= f"2027-{until}:00:00.000Z"]
            server.post("/v1/batch", {"operations": [{"op": "pause", "ref": id} for id in done]})

    assert {request.line for request in received} == originals.keys()
    assert [request for request in received if request.essence() != originals[request.line]] == []
