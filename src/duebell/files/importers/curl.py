"""What a curl command line asks for."""

import re
from urllib.parse import quote_plus

from duebell.files.importers.jobs import NotConverted
from duebell.files.importers.limits import Limits
from duebell.files.importers.options import Options
from duebell.files.importers.request import FORM, NO_REDIRECTS, Request, count, whole_seconds
from duebell.files.importers.variables import UNKNOWN

_BODY_OPTIONS = ["data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json"]
_HEADER_OPTIONS = {"user-agent": "User-Agent", "referer": "Referer", "cookie": "Cookie"}
_LETTERS = """
    s=silent S=show-error f=fail v=verbose i=include N=no-buffer #=progress-bar q=disable 4=ipv4 g=globoff
    G=get L=location k=insecure X=request H=header d=data u=user A=user-agent e=referer b=cookie m=max-time
    o=output w=write-out I=head F=form T=upload-file K=config n=netrc x=proxy E=cert O=remote-name
    c=cookie-jar D=dump-header
"""
_SWITCHES = """
    silent show-error fail fail-with-body verbose include no-buffer progress-bar no-progress-meter disable
    ipv4 http1.1 tlsv1.2 compressed no-keepalive retry-connrefused retry-all-errors basic
    globoff get location insecure
"""
_VALUED = """
    url request header user oauth2-bearer max-time retry output dump-header
    write-out connect-timeout retry-delay retry-max-time max-redirs
"""
_OPTIONS = Options(
    "curl",
    dict(pair.split("=") for pair in _LETTERS.split()),
    _SWITCHES.split(),
    [*_VALUED.split(), *_BODY_OPTIONS, *_HEADER_OPTIONS],
    {
        "sends HEAD, which Duebell does not": "head",
        "sends a multipart form or a file, which Duebell does not": "form form-string upload-file",
        "reads settings from a file": "config netrc netrc-file netrc-optional",
        "writes a file, which Duebell does not do": "remote-name cookie-jar",
        "changes how the server is reached": "proxy resolve connect-to unix-socket interface",
        "uses its own certificates": "cert key cacert capath pinnedpubkey",
        "uses a kind of authentication that is not a fixed header": "digest ntlm negotiate anyauth aws-sigv4",
    },
)


def read_curl(arguments: list[str], stdin: str, request: Request) -> None:
    options = list(_OPTIONS.read(arguments))
    last = dict(options)
    if any(argument.startswith(f"--{name}=") for name in last for argument in arguments):
        request.warnings.append("Older curl releases refuse --option=value. Check that this job ran at all.")
    if "user" in last:
        if ":" not in last["user"]:
            raise NotConverted("curl -u is not of the form user:password")
        request.login = last["user"]
    request.set_url([value for name, value in options if name == "url"])
    if "globoff" not in last and re.search(
        r"[{}\[\]]", re.sub(r"://\[[0-9a-fA-F:.]+\]|\[\]", "", request.url)
    ):
        raise NotConverted("curl expands { } and [ ] in a URL, unless it has -g")
    _read_body(options, stdin, request)
    _read_headers(options, request)
    request.method = last.get("request", "GET" if request.body is None else "POST")
    request.checks_certificate = "insecure" not in last
    for name, value in options:
        if name in ("output", "dump-header"):
            request.save_response(value, f"curl --{name}")
    _read_limits(last, request.limits)
    if not {"fail", "fail-with-body"} & last.keys():
        request.fails_on = "no answer"
    if "location" in last:
        request.warnings.append(NO_REDIRECTS)


def _read_limits(last: dict[str, str], limits: Limits) -> None:
    def seconds(option: str) -> int:
        return whole_seconds(last.get(option, "0"), f"curl --{option}")

    limits.limit_attempt(seconds("max-time"))
    limits.limit_retries(seconds("retry-max-time"))
    retries = count(last.get("retry", "0"), "curl --retry")
    limits.attempts = retries + 1
    if retries:
        fails = last.keys() & {"fail", "fail-with-body"}
        limits.retried_statuses = "errors" if fails and "retry-all-errors" in last else "transient"
    if delay := seconds("retry-delay"):
        limits.first_wait = limits.longest_wait = delay
    else:
        limits.double_waits(first=1, at_most=600, retries=retries)


def _read_headers(options: list[tuple[str, str]], request: Request) -> None:
    last = dict(options)
    for name, value in options:
        if name == "header":
            request.add_header(value)
    cookies = [value for name, value in options if name == "cookie"]
    if cookies and ("=" not in cookies[0] or len(cookies) > 1 or request.has_header("Cookie")):
        raise NotConverted("curl -b reads a file, or is not the only source of cookies")
    if last.get("referer", "").endswith(";auto"):
        raise NotConverted("curl --referer ;auto depends on following redirects")
    for option, header in _HEADER_OPTIONS.items():
        if option in last:
            request.default_header(header, last[option])
    if "oauth2-bearer" in last:
        if request.login is not None:
            raise NotConverted("it has both a login and a bearer token")
        request.default_header("Authorization", f"Bearer {last['oauth2-bearer']}")
    if "json" in last:
        request.default_header("Content-Type", "application/json")
        request.default_header("Accept", "application/json")
    if request.body is not None:
        request.default_header("Content-Type", FORM)


def _read_body(options: list[tuple[str, str]], stdin: str, request: Request) -> None:
    body: str | None = None
    for name, value in options:
        if name not in _BODY_OPTIONS:
            continue
        if name == "data-urlencode":
            piece = _url_encoded(value)
        elif name == "data-raw" or not value.startswith("@"):
            piece = value
        elif value == "@-":
            piece = re.sub(r"[\r\n]", "", stdin) if name in ("data", "data-ascii") else stdin
            stdin = ""
        else:
            raise NotConverted("curl reads the body from a file, which may change between runs")
        body = body + ("" if name == "json" else "&") + piece if body else piece
    if "get" not in dict(options):
        request.body = body
    elif body:
        request.url += ("&" if request.url.partition("?")[2] else "" if "?" in request.url else "?") + body


def _url_encoded(value: str) -> str:
    name, equals, content = value.partition("=")
    if not equals and "@" in value:
        raise NotConverted("curl --data-urlencode reads a file, which may change between runs")
    if used := UNKNOWN.search(value):
        raise NotConverted(f"curl --data-urlencode encodes ${used[1]}, whose value is not in the input")
    encoded = quote_plus(content if equals else value)
    return f"{name}={encoded}" if equals and name else encoded
