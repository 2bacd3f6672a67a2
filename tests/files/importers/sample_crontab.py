"""A varied 300-line crontab, generated from a seed. It uses nothing from the importer.

Each call goes to a path of its own, /jobs/LINE, so a receiver can tell which line a request came from.
"""

import random
from dataclasses import dataclass, field

NAME = "sample"
TIME_ZONE = "Europe/London"
# What the import asks for, given `--name sample` and a base URL on 127.0.0.1.
SECRETS = {
    "API_TOKEN": "tok-9f8e7d6c5b4a",
    "SAMPLE_127_0_0_1_LOGIN": "ops:pa55:w0rd",
    "SAMPLE_127_0_0_1_X_API_KEY": "k3y-0a1b2c3d",
    "SAMPLE_127_0_0_1_COOKIE": "sid=c00k1e-77",
}

_JSON = "-H 'Content-Type: application/json'"
# As the shell gets them. URL is the line's own address, and ROUTE its path.
_CALLS = [
    "curl URL",
    "curl -fsS URL >/dev/null 2>&1",
    "/usr/bin/curl -sS -m 120 --retry 2 -o /dev/null 'URL?full=1&since=yesterday'",
    'curl -s "$BASE"ROUTE?region=${REGION} >> /dev/null',
    "$CURL URL # keeps the cache warm",
    "curl -sX POST URL",
    "curl -sS -XDELETE --url URL/old || true",
    "curl -s NO_SCHEME#top",
    "curl -s 'URL/caf%C3%A9?q=a%20b'",
    "curl -sg 'URL?filter[state]=open'",
    "curl -sG URL -d limit=5 --data-urlencode 'q=a/b&c'",
    "curl -s --get 'URL?a=1' --data b=2",
    "curl -skL -A 'nightly job/1.0' -e https://intranet.example/ URL",
    f"""curl -s {_JSON} -d '{{"report": "daily", "ids": [1, 2, 3]}}' URL""",
    f"""curl -s -X PUT {_JSON} --data-raw '{{"city":"Zürich","share":"50%","on":"no"}}' URL""",
    f'curl -s --request PATCH {_JSON} --data "{{\\"region\\": \\"$REGION\\", \\"cost\\": \\"\\$5\\"}}" URL',
    """curl -s --json '{"id": 123456789012345678901234567890, "rate": 1.5, "note": null}' URL""",
    """curl -s --json '{"a":' --json ' []}' -H 'Accept: text/plain' URL""",
    """curl -s -d '{"sent":"as a form"}' URL""",
    """curl -s -H 'content-type: application/json; charset=utf-8' --data-binary '"it'\\''s"' URL""",
    "curl -s -d '' URL",
    "curl -s -d 'a=1&b=2' --data-urlencode 'note=50% off' URL",
    """curl -s -d '{"spaced": "form"}' URL""",
    "curl -s -X PUT -H 'Content-Type: text/plain' --data-binary 'Grüße, all' URL",
    "wget -qO- --post-data 'a=1&b=two+words' URL",
    'curl -s -H "Authorization: Bearer $API_TOKEN" -H X-Team:ops URL',
    "curl -s --oauth2-bearer ${API_TOKEN} -X POST URL",
    "curl -su ops:pa55:w0rd URL",
    "curl -s WITH_LOGIN",
    "curl -s -H 'X-Api-Key: k3y-0a1b2c3d' -b sid=c00k1e-77 URL",
    "timeout 5m curl -s URL;",
    """sh -c 'curl -s -H "X-Region: $REGION" URL'""",
    "wget -q -O /dev/null URL",
    "wget -qO- -T 45 -t1 'URL?a=1&b[]=2' > /dev/null",
    "wget -nv -O - -U cron-wget --no-cache NO_SCHEME",
    """wget -qO- --header='Content-Type: application/json' --post-data='{"full": true}' URL""",
    """wget -qO- --method put --header 'Content-Type: application/json' --body-data '[1, 2]' URL""",
    'wget -qO- --method=DELETE --header="Authorization: Bearer $API_TOKEN" URL',
    "wget -qO- --auth-no-challenge --user=ops --password=pa55:w0rd URL",
    "wget -qO- --post-data= URL",
]
_CALL_WITH_STDIN = (f"curl -s {_JSON} -d @- URL", '{"from":\n"stdin"}\n')
# Never run, by the importer or by the tests.
_OTHER_COMMANDS = [
    "/usr/local/bin/backup.sh --full",
    "cd /srv/app && ./manage.py clearsessions",
    "pg_dump shop | gzip > /backups/shop-$(date +%F).gz",
    "find /var/cache/app -name '*.tmp' -mtime +7 -print",
    'curl -s "URL?day=$(date +%F)"',
    "curl -s URL | jq .count",
    "curl -s URL && echo done",
    "curl -s URL?a=1&b=2",
    "curl -s -F a=1 URL",
    "curl -s -d @/etc/app/body.json URL",
    "curl -sI URL",
    "curl -s -H 'Host: internal.example' URL",
    "wget -q --spider URL",
    "wget -q -O /srv/feed.xml URL",
]
_TIMES = [
    *["{m} {h} * * *"] * 4,
    "{m}\t{h}\t*\t*\t1-5",
    "{m}  {h}  *  *  MON,wed,Fri",
    "{m} */6 * * *",
    "{m} 8-18/5 * * sat",
    "0,30 {h} * * 7",
    "*/20 {h} * * *",
    "{m} {h} 1,15 * *",
    "{m} {h} 13 * 5",
    "{m} {h} */2 jan-dec *",
    "0{digit} 0{digit} * * *",
    "@daily",
    "@weekly",
    "@hourly",
    "@monthly",
]
_COMMENTS = [
    "# Nightly reports",
    "## Café menu: rafraîchir",
    "#0 4 * * * /usr/local/bin/retired.sh",
    "  # ---",
]
_ZONE_CHANGES = {150: "America/New_York", 240: "UTC"}


@dataclass(frozen=True)
class SampleLine:
    number: int
    text: str
    kind: str  # call, other (convertible only for a runner), invalid, variable, comment or blank
    cron: str = ""
    time_zone: str = ""
    command: str = ""
    stdin: str = ""
    environment: dict = field(default_factory=dict)


def sample_lines(base_url):
    """`base_url` is like http://127.0.0.1:8000."""
    environment = {
        "SHELL": "/bin/sh",
        "BASE": base_url,
        "REGION": "eu-west",
        "CURL": "curl -fsS",
        "API_TOKEN": SECRETS["API_TOKEN"],
    }
    spellings = ["{}={}", "{} = {}", '{}="{}"', "{}='{}'", "{}={}"]
    lines = [
        SampleLine(number, spelling.format(*variable), "variable")
        for number, (spelling, variable) in enumerate(zip(spellings, environment.items(), strict=True), 1)
    ]
    chance = random.Random(7)
    jobs = [("call", command, "") for command in _CALLS * 6][:216] + [("call", *_CALL_WITH_STDIN)] * 3
    jobs += [("other", command, "") for command in _OTHER_COMMANDS] * 2
    fillers = [("comment", text, "") for text in _COMMENTS] * 7 + [("blank", "", "")] * 15
    fillers += [
        ("invalid", f"{cron} curl {base_url}/never", "") for cron in ("@reboot", "0 0 30 2 *", "61 * * * *")
    ]
    remaining = jobs + fillers
    chance.shuffle(remaining)
    zone = TIME_ZONE
    while remaining:
        number = len(lines) + 1
        if number in _ZONE_CHANGES:
            zone = _ZONE_CHANGES[number]
            lines.append(SampleLine(number, f"CRON_TZ={zone}", "variable"))
            continue
        kind, text, stdin = remaining.pop()
        if kind not in ("call", "other"):
            lines.append(SampleLine(number, text, kind))
            continue
        cron = chance.choice(_TIMES).format(m=chance.randrange(60), h=chance.randrange(24), digit=number % 10)
        command = _with_address(text, base_url, f"/jobs/{number}")
        typed = command.replace("%", "\\%") + ("%" + stdin.rstrip("\n").replace("\n", "%") if stdin else "")
        text = chance.choice(["{} {}", "{}\t{}", "  {}   {}"]).format(cron, typed)
        lines.append(
            SampleLine(number, text, kind, " ".join(cron.split()), zone, command, stdin, environment)
        )
    return lines


def crontab_text(lines):
    return "".join(line.text + "\n" for line in lines)


def _with_address(command, base_url, route):
    bare = base_url.removeprefix("http://") + route
    for marker, address in (
        ("NO_SCHEME", bare),
        ("WITH_LOGIN", f"http://ops:pa55%3Aw0rd@{bare}"),
        ("ROUTE", route),
    ):
        command = command.replace(marker, address)
    return (
        command.replace(" URL", f" http://{bare}")
        .replace("'URL", f"'http://{bare}")
        .replace('"URL', f'"http://{bare}')
    )
