"""The request that curl or wget would send."""

import math
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from duebell.files.importers.jobs import FailsOn, NotConverted
from duebell.files.importers.limits import Limits

FORM = "application/x-www-form-urlencoded"
NO_REDIRECTS = (
    "The command follows redirects. Duebell counts a 3xx answer as a failure, so check that the URL is final."
)
_LOG_IS_DROPPED = (
    "The command wrote a log. Duebell writes none, and keeps the first 1,024 bytes of each response "
    "with the attempt."
)
_LOG = re.compile(r"/dev/.*|/proc/\w+/fd/[12]|(.*[/._-])?(sys)?logs?([/._-].*)?|.*\.(out|err)", re.I)


@dataclass
class Request:
    url: str = ""
    method: str = "GET"
    headers: list[tuple[str, str]] = field(default_factory=list)
    login: str | None = None
    body: str | None = None
    checks_certificate: bool = True
    limits: Limits = field(default_factory=Limits)
    fails_on: FailsOn = "any error"
    lock: str | None = None
    warnings: list[str] = field(default_factory=list)

    def has_header(self, name: str) -> bool:
        return any(given.lower() == name.lower() for given, _ in self.headers)

    def add_header(self, line: str) -> None:
        name, colon, value = line.partition(":")
        if line.startswith("@"):
            raise NotConverted("it reads headers from a file")
        if not colon or not value.strip():
            raise NotConverted("it removes a header, or gives one no value")
        if self.has_header(name):
            raise NotConverted("it gives the same header twice")
        self.headers.append((name, value.strip(" \t")))

    def default_header(self, name: str, value: str) -> None:
        if not self.has_header(name):
            self.add_header(f"{name}: {value}")

    def write_log(self) -> None:
        self.warnings.append(_LOG_IS_DROPPED)

    def save_response(self, path: str, how: str) -> None:
        """A log can be done without. Any other file may be what the job is for."""
        if path in ("-", "/dev/null", "/dev/stdout", "/dev/stderr"):
            return
        if not _LOG.fullmatch(path):
            raise NotConverted(
                f"{how} saves the response to a file, which Duebell does not do. "
                "If nothing reads that file, write /dev/null instead"
            )
        self.write_log()

    def set_url(self, urls: list[str]) -> None:
        """Take the only URL, less its fragment. Credentials in it become the login, unless there is one."""
        if len(urls) != 1:
            raise NotConverted("it calls several URLs, and a schedule calls one" if urls else "it has no URL")
        url = urls[0].partition("#")[0]
        scheme, rest = url.split("://", 1) if re.match(r"\w+://", url) else ("", url)
        authority = re.split(r"[/?]", rest)[0]
        login, at, host = authority.rpartition("@")
        # Without a scheme, curl guesses another protocol from such a host, and wget reads host:path as FTP.
        guessed = not scheme and re.match(r"(ftp|dict|ldap|imap|smtp|pop3)\.|[^:\[]*:(?![0-9\0])", host, re.I)
        if guessed or scheme.lower() not in ("", "http", "https"):
            raise NotConverted("its URL is not http or https")
        if at and self.login is None:
            self.login = unquote(login if ":" in login else f"{login}:")
        self.url = f"{scheme.lower() or 'http'}://{host}{rest[len(authority) :]}"


def whole_seconds(text: str, option: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([smhd]?)", text)):
        raise NotConverted(f"{option} is not given a number of seconds")
    return math.ceil(float(found[1]) * {"m": 60, "h": 3_600, "d": 86_400}.get(found[2], 1))


def count(text: str, option: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise NotConverted(f"{option} is not given a whole number")
    return int(text)
