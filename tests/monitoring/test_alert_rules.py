"""monitoring/alerts.yml, under Prometheus's own promtool."""

import json
import re
import shutil
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.manual import ROOT
from tests.support.marks import only_sqlite

RULES = ROOT / "monitoring/alerts.yml"
ALERTS = re.findall(r"- alert: (\w+)", RULES.read_text())
COUNTED = {
    "DuebellRunFailed": 'duebell_runs_total{state="terminal_failed"}',
    "DuebellRunSkippedAsLate": 'duebell_skips_total{reason="late"}',
}
HEALTHY = {
    "up{}": "1x90",
    "process_start_time_seconds{}": "-9000x90",
    "duebell_oldest_due_age_seconds{}": "299x90",
    "duebell_endpoints_without_worker{}": "0x90",
    'duebell_runs_total{state="succeeded"}': "0+5x90",
    'duebell_skips_total{reason="overlap"}': "0+5x90",
    **dict.fromkeys(COUNTED.values(), "3x90"),
}

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


def cases():
    """A name, the series that differ from HEALTHY (a sample a minute), and what fires at some minutes."""
    yield "healthy", {}, {1: None, 20: None, 60: None}
    new = dict.fromkeys(["process_start_time_seconds{}", *COUNTED.values()], "0x90")
    yield "new and healthy", new, {5: None}
    yield "a restart", {"up{}": "1 1 0 1x9"}, {2: None, 4: None}
    yield "down", {"up{}": "1 0x9 1x9"}, {2: None, 4: "DuebellNodeDown", 12: None}
    yield "no target", {"up{}": "1 stale"}, {4: None, 7: "DuebellNotScraped"}
    waiting = {"duebell_oldest_due_age_seconds{}": "0+60x9 0x9"}
    yield "a backlog", waiting, {5: None, 6: "DuebellCallsWaiting", 11: None}
    deserted = {"duebell_endpoints_without_worker{}": "0 1x9 0x9"}
    yield "no worker", deserted, {2: None, 4: "DuebellEndpointWithoutWorker", 12: None}
    for alert, series in COUNTED.items():
        yield f"{alert} once", {series: "3x29 4x60"}, {29: None, 30: alert, 43: alert, 46: None}
        yield f"{alert} soon after the first scrape", {series: "3 3 4x60"}, {1: None, 3: alert}
        yield f"{alert} in a gap", {series: "3x9 stale _x29 4x50"}, {39: None, 41: alert, 57: None}
        yield f"{alert} not in a gap", {series: "3x9 stale _x29 3x50"}, {41: None, 50: None}
        restarted = new | {series: "1x90", "process_start_time_seconds{}": "-9000x29 1790x60"}
        yield f"{alert} before a new process is scraped", restarted, {29: None, 31: alert, 46: None}


def unit_test(name: str, differences: dict[str, str], firing: dict[int, str | None]) -> dict:
    return {
        "name": name,
        "interval": "1m",
        "input_series": [
            {"series": series.replace("{", '{job="duebell",instance="a",'), "values": values}
            for series, values in (HEALTHY | differences).items()
        ],
        "promql_expr_test": [
            {
                "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
            }
            for minute, alert in firing.items()
        ],
    }


def promtool(*arguments) -> None:
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_promtool
def test_promtool_accepts_the_rules():
    promtool("check", "rules", "--lint-fatal", RULES)


@needs_promtool
def test_each_alert_fires_for_its_fault_alone_and_then_clears(tmp_path):
    file = tmp_path / "cases.json"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": [unit_test(*each) for each in cases()]}))

    promtool("test", "rules", file)

    assert {alert for *_, firing in cases() for alert in firing.values()} == {None, *ALERTS}


@only_sqlite
def test_the_rules_name_only_metrics_and_labels_that_are_served(server):
    scraper = {"Authorization": f"Bearer {server.post('/v1/keys', {'metrics': True})['secret']}"}
    families = text_string_to_metric_families(server.http.get("/metrics", headers=scraper).text)
    samples = [each for family in families for each in family.samples]
    served = {(each.name, *label) for each in samples for label in [("", ""), *each.labels.items()]}

    named = set(re.findall(r'\b((?:duebell|process)_\w+)(?:{(\w+)!?="(\w+)"})?', RULES.read_text()))

    assert named
    assert named - served == set()


def test_the_operations_page_lists_every_alert():
    assert re.findall(r"`(Duebell[A-Z]\w+)`", (ROOT / "docs/operations.md").read_text()) == ALERTS
