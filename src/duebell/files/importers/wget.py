"""What a wget command line asks for."""

from duebell.files.importers.jobs import NotConverted
from duebell.files.importers.limits import MOST_ATTEMPTS, Limits
from duebell.files.importers.options import Options
from duebell.files.importers.request import FORM, NO_REDIRECTS, Request, count, whole_seconds

_LETTERS = """
    q=quiet v=verbose S=server-response 4=inet4-only O=output-document o=output-file a=append-output t=tries
    T=timeout U=user-agent i=input-file r=recursive m=mirror p=page-requisites N=timestamping c=continue
    P=directory-prefix e=execute n=no
"""
_SWITCHES = """
    quiet verbose no-verbose server-response inet4-only delete-after content-on-error retry-connrefused
    no-cookies no-hsts no-proxy no-http-keep-alive no-cache no-check-certificate auth-no-challenge
"""
_VALUED = """
    output-document output-file append-output tries timeout read-timeout connect-timeout dns-timeout waitretry
    max-redirect header user-agent referer method post-data body-data user password http-user http-password no
"""
_OPTIONS = Options(
    "wget",
    dict(pair.split("=") for pair in _LETTERS.split()),
    _SWITCHES.split(),
    _VALUED.split(),
    {
        "sends HEAD, which Duebell does not": "spider",
        "reads the body from a file, which may change between runs": "post-file body-file",
        "reads settings from elsewhere": "input-file config execute load-cookies",
        "downloads files": "recursive mirror page-requisites timestamping continue directory-prefix",
        "uses its own certificates": "certificate private-key ca-certificate ca-directory",
    },
)


def read_wget(arguments: list[str], request: Request) -> None:
    options = list(_OPTIONS.read(arguments))
    last = dict(options)
    # wget reads -nv as the option -n with the value v.
    if any(name == "no" and value != "v" for name, value in options):
        raise NotConverted("of wget's -n options, only -nv is understood")
    request.set_url([value for name, value in options if name == "url"])
    _read_login(last, request)
    _read_body(last, request)
    _read_headers(options, request)
    request.checks_certificate = "no-check-certificate" not in last
    if "output-document" in last:
        request.save_response(last["output-document"], "wget -O")
    elif "delete-after" not in last:
        request.warnings.append("wget saved each response as a file. Duebell writes no file.")
    if "output-file" in last or "append-output" in last:
        request.write_log()
    _read_limits(last, request.limits)
    if last.get("max-redirect") != "0":
        request.warnings.append(NO_REDIRECTS)


def _read_limits(last: dict[str, str], limits: Limits) -> None:
    limits.limit_attempt(whole_seconds(last.get("read-timeout", last.get("timeout", "0")), "wget's timeout"))
    # Left to itself wget tries 20 times, but not after an error status or a refused connection.
    tries = last.get("tries", "1")
    # Zero and inf both mean no limit.
    limits.attempts = (tries != "inf" and count(tries, "wget --tries")) or MOST_ATTEMPTS
    # It waits a second longer each time, up to --waitretry.
    at_most = whole_seconds(last.get("waitretry", "10"), "wget --waitretry")
    limits.longest_wait = max(min(limits.attempts - 1, at_most), 1)


def _read_login(last: dict[str, str], request: Request) -> None:
    user = last.get("http-user", last.get("user"))
    password = last.get("http-password", last.get("password"))
    if user is not None or password is not None:
        if user is None or password is None or request.login is not None:
            raise NotConverted("wget needs one user and one password, given in one place")
        request.login = f"{user}:{password}"
    if request.login is not None and "auth-no-challenge" not in last:
        raise NotConverted(
            "wget lets the server choose how to authenticate. If that is Basic, add --auth-no-challenge"
        )


def _read_body(last: dict[str, str], request: Request) -> None:
    if "post-data" in last and ("method" in last or "body-data" in last):
        raise NotConverted("wget refuses --post-data beside --method or --body-data")
    if "body-data" in last and "method" not in last:
        raise NotConverted("wget refuses --body-data without --method")
    request.body = last.get("post-data", last.get("body-data"))
    request.method = last.get("method", "GET" if request.body is None else "POST").upper()


def _read_headers(options: list[tuple[str, str]], request: Request) -> None:
    last = dict(options)
    for name, value in options:
        if name == "header":
            request.add_header(value)
    for option, header in (("user-agent", "User-Agent"), ("referer", "Referer")):
        if option in last:
            request.default_header(header, last[option])
    if "no-cache" in last:
        request.default_header("Cache-Control", "no-cache")
        request.default_header("Pragma", "no-cache")
    if request.body is not None:
        request.default_header("Content-Type", FORM)
