import json

import pytest

from tests.files.importers.importing import import_kubernetes, invoke

URL = "https://app.example/run"
TOKEN = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "api", "key": "token"}}}


def cron_job(container=None, job=None, pod=None, name="report", namespace="shop", **spec):
    container = {"image": "curlimages/curl:8.5.0", **(container or {"args": ["-f", URL]})}
    template = {"spec": {"containers": [container], **(pod or {})}}
    spec = {"schedule": "0 9 * * *", "jobTemplate": {"spec": {"template": template, **(job or {})}}, **spec}
    return {"kind": "CronJob", "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def convert(document, *options):
    return import_kubernetes(json.dumps(document), *options)


DOCUMENTS = """\
---
kind: ConfigMap
metadata: {name: settings}
---
# nothing here
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: digest
  creationTimestamp: null
spec:
  schedule: '*/5 * * * *'
  timeZone: Europe/London
  suspend: yes
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 200
  jobTemplate:
    spec:
      activeDeadlineSeconds: 600
      backoffLimit: 2
      template:
        spec:
          containers:
          - image: busybox:1.36
            env:
            - {name: HOST, value: app.example}
            - {name: BASE, value: "https://$(HOST)"}
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: api, key: token}
            args:
            - /bin/sh
            - -c
            - |
              set -eu
              # the digest
              wget -qO- --header "Authorization: Bearer $TOKEN" \\
                --header 'Content-Type: application/json' --post-data '{"cost": "$$5"}' $(BASE)/digest
"""


def test_every_document_is_accounted_for_and_every_setting_carried_over():
    imported = import_kubernetes(DOCUMENTS, "--name", "prod")
    schedule, endpoint = imported.only()
    del schedule["endpoint"]
    assert schedule == {
        "key": "prod:default:digest",
        "cron": "*/5 * * * *",
        "timeZone": "Europe/London",
        "paused": True,
        "lateness": {"policy": "catchUp", "maxStalenessSeconds": 200},
        "delivery": {"method": "POST", "body": "data", "maxDurationSeconds": 600, "onOverlap": "queue"},
        "retry": {
            "maxAttempts": 3,
            "initialDelaySeconds": 10,
            "maxDelaySeconds": 20,
            "maxAgeSeconds": 600,
            "statuses": "errors",
        },
        "data": {"cost": "$5"},
    }
    assert endpoint == {
        "url": "https://app.example/digest",
        "secretHeaders": {"Authorization": "Bearer ${DEFAULT_API_TOKEN}"},
        "circuitBreaker": False,
    }
    for part in (
        "<stdin>:2: ConfigMap settings: ignored: it is not a CronJob",
        "<stdin>:7: CronJob digest: converted: prod:default:digest",
        "DEFAULT_API_TOKEN: the key token of the Secret default/api",
        "Kubernetes runs it twice",
        "Kubernetes leaves them out",
        "2 objects: 1 converted, 0 not converted, 1 ignored.",
    ):
        assert part in imported.report
    assert imported.status == 0


def test_lists_are_opened():
    untyped = {name: value for name, value in cron_job(name="b").items() if name != "kind"}
    items = [cron_job(name="a"), {"kind": "CronJobList", "items": [untyped]}, cron_job(name="a"), "text"]
    imported = convert({"kind": "List", "items": items})
    assert [schedule["key"] for schedule in imported.schedules] == ["kubernetes:shop:a", "kubernetes:shop:b"]
    assert "same name and namespace" in imported.report
    assert "4 objects: 2 converted, 2 not converted." in imported.report


@pytest.mark.parametrize(
    ("schedule", "cron"),
    [
        ("0 9 ? * MON", "0 9 * * MON"),
        ("0 9 */2 * 1", "0 9 1-31/2 * 1"),
        ("0 9 1 * */2", "0 9 1 * 0-6/2"),
        ("0 9 */2 * *", "0 9 */2 * *"),
        ("0 9 1,* * 1", "0 9 * * 1"),
        ("0 9 * * 1/2", "0 9 * * 1-6/2"),
        ("0 9 * * 1-5/2", "0 9 * * 1-5/2"),
        ("0 9 * * */7", "0 9 * * */7"),
        ("5/15 9 * * *", "5/15 9 * * *"),
        ("@hourly", "@hourly"),
    ],
)
def test_expressions_keep_the_meaning_that_kubernetes_gives_them(schedule, cron):
    assert convert(cron_job(schedule=schedule)).only()[0]["cron"] == cron


@pytest.mark.parametrize(
    ("spec", "options", "zone"),
    [
        ({}, (), "UTC"),
        ({}, ("--time-zone", "asia/tokyo"), "Asia/Tokyo"),
        ({"timeZone": "Etc/UTC"}, ("--time-zone", "Asia/Tokyo"), "UTC"),
        ({"schedule": "CRON_TZ=Europe/Paris 0 9 * * *"}, (), "Europe/Paris"),
    ],
)
def test_the_zone_is_the_objects_then_the_options_then_utc(spec, options, zone):
    imported = convert(cron_job(**spec), *options)
    assert imported.only()[0]["timeZone"] == zone
    assert ("UTC is assumed" in imported.report) == (not spec and not options)


@pytest.mark.parametrize(
    ("policy", "deadline", "limit", "overlap"),
    [
        ("Allow", 60, 60, "allow"),
        ("Allow", None, 3600, "allow"),
        ("Forbid", None, 3600, "queue"),
        ("Replace", 60, 60, "queue"),
        ("Forbid", 9, 9, None),
    ],
)
def test_concurrency_policy_becomes_an_overlap_rule_that_takes_effect(policy, deadline, limit, overlap):
    imported = convert(cron_job(concurrencyPolicy=policy, job={"activeDeadlineSeconds": deadline}))
    delivery = imported.only()[0]["delivery"]
    assert (delivery["maxDurationSeconds"], delivery.get("onOverlap")) == (limit, overlap)


def shell(script, flags="-c"):
    return {"command": ["sh", flags, script]}


@pytest.mark.parametrize(
    ("container", "backoff_limit", "attempts"),
    [
        ({"args": ["-f", URL]}, None, 7),
        ({"args": ["-f", URL]}, 0, 1),
        ({"args": ["-f", "--retry", "1", URL]}, 2, 6),
        ({"command": ["wget", "-O-", URL]}, None, 7),
        ({"args": [URL]}, None, 1),
        ({"args": [URL]}, 3, 4),
        (shell(f"curl -f {URL} || true", "-ec"), 3, 1),
        (shell(f"curl -f {URL}; exit 0"), None, 1),
        (shell(f"curl -f {URL}; exit 0", "-ec"), None, 7),
        (shell(f"curl -f {URL} && true"), None, 7),
        (shell(f"curl -f {URL} | logger"), None, 1),
        (shell(f"set -eo pipefail; curl -f {URL} | logger"), None, 7),
    ],
)
def test_a_job_is_retried_only_if_a_failed_call_failed_its_pod(container, backoff_limit, attempts):
    schedule, _ = convert(cron_job(container, job={"backoffLimit": backoff_limit})).only()
    assert schedule["retry"]["maxAttempts"] == attempts


def test_retries_of_a_short_job_that_forbids_overlap_end_before_its_next_time():
    document = cron_job({"args": ["-fm10", URL]}, schedule="0,50,55 * * * *", concurrencyPolicy="Forbid")
    schedule, _ = convert(document).only()
    assert (schedule["delivery"]["maxDurationSeconds"], schedule["retry"]["maxAgeSeconds"]) == (10, 290)


def test_without_a_starting_deadline_a_missed_run_is_made_however_late():
    assert convert(cron_job()).only()[0]["lateness"] == {
        "policy": "catchUp",
        "maxStalenessSeconds": 31_536_000,
    }


def in_two_namespaces(container):
    items = [cron_job(container, namespace=namespace) for namespace in ("staging", "production")]
    imported = convert({"kind": "List", "items": items})
    return [imported.file.manifest.endpoints[schedule["endpoint"]] for schedule in imported.schedules]


def test_a_short_service_name_means_the_service_in_the_jobs_own_namespace():
    endpoints = in_two_namespaces({"args": ["-fsS", "-X", "POST", "http://api:8080/bill"]})
    assert [endpoint.url for endpoint in endpoints] == [
        "http://api.staging.svc:8080/bill",
        "http://api.production.svc:8080/bill",
    ]


@pytest.mark.parametrize(
    ("url", "pod"),
    [
        ("http://localhost/run", {}),
        ("http://[::1]/run", {}),
        ("http://api.other/run", {}),
        ("http://api/run", {"dnsPolicy": "Default"}),
        ("http://api/run", {"hostNetwork": True}),
    ],
)
def test_a_host_that_is_no_service_of_the_namespace_stays(url, pod):
    assert convert(cron_job({"args": [url]}, pod=pod)).only()[1]["url"] == url


def test_a_token_from_env_from_is_not_shared_between_namespaces():
    container = {"args": ["-H", "X-Token: $(TOKEN)", URL], "envFrom": [{"secretRef": {"name": "api"}}]}
    assert [endpoint.secret_headers["X-Token"] for endpoint in in_two_namespaces(container)] == [
        "${STAGING_API_TOKEN}",
        "${PRODUCTION_API_TOKEN}",
    ]


def test_a_secret_in_the_url_becomes_a_variable():
    _, endpoint = convert(cron_job({"args": [f"{URL}/$(TOKEN)"], "env": [TOKEN]})).only()
    assert endpoint["url"] == URL + "/${SHOP_API_TOKEN}"
    assert endpoint["secretValues"] == {"SHOP_API_TOKEN": "${SHOP_API_TOKEN}"}


def test_the_shortest_time_limit_counts_even_if_it_is_the_pods():
    document = cron_job(job={"activeDeadlineSeconds": 600}, pod={"activeDeadlineSeconds": 100})
    assert convert(document).only()[0]["delivery"]["maxDurationSeconds"] == 100


def test_a_name_cannot_forge_a_line_of_the_report():
    report = convert({"kind": "Pod", "metadata": {"name": "a\nforged\x1b[2J"}}).report
    assert report.startswith("<stdin>:1: Pod a\\nforged\\x1b[2J: ignored")


def test_a_secret_in_any_header_becomes_a_variable():
    _, endpoint = convert(cron_job({"args": ["-H", "X-Tenant: $(TOKEN)", URL], "env": [TOKEN]})).only()
    assert endpoint["secretHeaders"] == {"X-Tenant": "${SHOP_API_TOKEN}"}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (cron_job({"args": ["--json", "$(TOKEN)", URL], "env": [TOKEN]}), "only a header or"),
        (cron_job({"args": ["https://$(TOKEN)/run"], "env": [TOKEN]}), "host uses the secret"),
        (cron_job({"args": ["http://api/run"]}, namespace=None), "no namespace"),
        (cron_job(schedule="0 9 * * 6-0"), "Kubernetes refuses"),
        (cron_job(schedule="0 9 * * MON-SUN"), "Kubernetes refuses"),
        (cron_job(schedule="0 9 * * 1-7"), "Kubernetes refuses"),
        ({"kind": "CronWorkflow", "metadata": {"name": "a"}}, "not a CronJob"),
        ({**cron_job(), "kind": "CornJob"}, "not a CronJob"),
        (cron_job({"args": [f"{URL}/$(REGION)"], "envFrom": [{}]}), "$REGION"),
        (cron_job({"image": "shop/tasks", "args": ["curl", URL]}), "entrypoint"),
        (cron_job(pod={"initContainers": [{"image": "setup"}]}), "several containers"),
        (cron_job(job={"completions": 3}), "completions"),
        (cron_job(schedule="@every 5m"), "everySeconds"),
        (cron_job(timeZone="EST"), "America/New_York"),
        (cron_job(timezone="Europe/Paris"), "spec.timezone: Unknown field"),
        (cron_job(startingDeadlineSeconds="soon"), "spec.startingDeadlineSeconds"),
        (cron_job(concurrencyPolicy="Never"), "Allow, Forbid or Replace"),
    ],
)
def test_what_cannot_be_converted_is_listed_with_its_cause(document, cause):
    imported = convert(document)
    assert (imported.schedules, imported.status) == ([], 3)
    assert cause in imported.report.splitlines()[0]


def test_the_runner_gets_the_containers_but_no_secret():
    env = [TOKEN, {"name": "DB_PASSWORD", "value": "s3cr3t"}, {"name": "MODE", "value": "full"}]
    container = {"image": "shop/tasks:3", "command": ["rake", "tidy"], "env": env}
    imported = convert(cron_job(container), "--runner", "https://runner.example/")
    assert imported.only()[0]["data"] == {
        "namespace": "shop",
        "cronJob": "report",
        "containers": [{**container, "env": {"MODE": "full"}}],
    }
    assert "not sent DB_PASSWORD, TOKEN" in imported.report


def test_a_helm_template_is_recognised():
    result = invoke("kubernetes", "-", stdin=DOCUMENTS.replace("digest", "{{ .Release.Name }}-digest", 1))
    assert result.stderr.startswith("<stdin>:10: this is a template")


def test_a_file_that_is_not_yaml_produces_no_file():
    result = invoke("kubernetes", "-", stdin=DOCUMENTS.replace("'*/5 * * * *'", "*/5 * * * *"))
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("<stdin>:13: YAML gives a leading * its own meaning")
