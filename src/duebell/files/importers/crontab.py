"""Reads a crontab, line by line."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any

from duebell.files.format.data import compact_json
from duebell.files.format.likely_secrets import looks_random
from duebell.files.format.source import Source
from duebell.files.importers.commands import SHELLS, convert_command, program_of
from duebell.files.importers.credentials import holds_credential
from duebell.files.importers.cron_lines import CronLine, split_at_percent
from duebell.files.importers.dialects import check_crontab_times
from duebell.files.importers.flock import paths_in, plain_path
from duebell.files.importers.jobs import Call, Entry, Job, NotConverted
from duebell.files.importers.limits import SHORT_TIME_LIMIT, limit_settings
from duebell.files.importers.local_jobs import local_job
from duebell.files.importers.naming import slug, url_slug
from duebell.files.importers.runner import public_environment, runner_call
from duebell.files.importers.timing import Timing, day_field_warnings, read_timing
from duebell.files.importers.variables import Variables
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_LONGEST_LINE = 100_000
_LONGEST_DESCRIPTION = 200
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)\s*=\s*(.*)")
_READ_BY_DEBIAN = re.compile(r"""[^"'].*|"[^"]*"|'[^']*'""")
_PASTED = re.compile(r"\s[\u2013\u2014\u2018\u201c]|\xa0")
# What a byte that is not UTF-8 is read as.
_UNREADABLE = "\ufffd"
_VARIABLE_WARNINGS = {
    "CRON_TZ": "CRON_TZ sets the zone of the lines below, as in cronie. Debian's cron does not read it.",
    "TZ": "TZ sets only the commands' environment, so it does not change the schedules' time zone.",
    "MAILTO": "MAILTO is not carried over. To be told when a run fails, use `duebell alerts set`.",
    "RANDOM_DELAY": "RANDOM_DELAY is not carried over. The nearest setting is spreadSeconds.",
}


@dataclass(frozen=True)
class LocalRunner:
    """Commands go to the file of `duebell runner`."""

    user: str  # of lines that name none
    rehearses: bool = False


@dataclass
class CrontabReader:
    time_zone: str
    has_user_column: bool
    runner: str | LocalRunner | None  # text is the URL of the user's own service
    now: Instant
    tzdata: Tzdata
    _values: dict[str, str] = field(default_factory=dict)
    _jobs: list[tuple[Entry, CronLine]] = field(default_factory=list)

    def read(self, sources: list[Source], is_folder: bool = False) -> list[Entry]:
        """One entry for every line."""
        entries = [
            entry for each in sources for entry in self._read(each.text, each.file if is_folder else "")
        ]
        # Any line may take another's lock, so all must be read before one is converted.
        lines_naming = Counter(
            path for _, line in self._jobs for path in paths_in(line.command, line.variables)
        )
        for entry, line in self._jobs:
            self._convert(entry, line, lines_naming)
        return entries

    def _read(self, text: str, file: str) -> list[Entry]:
        self._values = {}
        entries = []
        above = ""
        for number, typed in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
            entry = Entry(number, file=file)
            try:
                self._read_line(typed.lstrip(), above, entry)
            except NotConverted as reason:
                entry.refuse(reason)
            entries.append(entry)
            above = typed.strip()
        return entries

    def _read_line(self, line: str, above: str, entry: Entry) -> None:
        if not line or line.startswith("#"):
            entry.outcome = "comment" if line else "blank"
        elif len(line) > _LONGEST_LINE:
            raise NotConverted(f"the line is longer than {_LONGEST_LINE:,} characters")
        elif assignment := _ASSIGNMENT.fullmatch(line.rstrip()):
            self._assign(assignment[1], assignment[2], entry)
        else:
            cron, user, typed = self._columns(line)
            check_crontab_times(cron)
            timing = read_timing(cron, self._values.get("CRON_TZ") or self.time_zone, self.now, self.tzdata)
            command, stdin = split_at_percent(typed)
            self._jobs.append(
                (entry, CronLine(timing, user, typed, command, stdin, dict(self._values), above))
            )

    def _assign(self, name: str, value: str, entry: Entry) -> None:
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        # Debian's cron drops the spaces at a value's end, even inside quotes.
        self._values[name] = value[1:-1].rstrip(" \t") if quoted else value
        entry.outcome = f"variable {name}"
        if value.strip("'\"") and name in _VARIABLE_WARNINGS:
            entry.warnings.append(_VARIABLE_WARNINGS[name])
        if not quoted and re.search(r"\$|\s#", value):
            entry.warnings.append("cron takes a variable's value as it stands, with any $ or # in it.")
        if not _READ_BY_DEBIAN.fullmatch(value):
            entry.warnings.append(
                "Debian's cron ignores a whole crontab in which a value is missing or badly quoted. "
                "Check that these jobs ran at all."
            )

    def _convert(self, entry: Entry, line: CronLine, lines_naming: Counter[str]) -> None:
        if self.runner:
            entry.fallback = partial(self._runner_job, line, PurePath(entry.file).name, lines_naming)
        try:
            if isinstance(self.runner, LocalRunner) and self.runner.rehearses:
                raise NotConverted("as a rehearsal")
            call = self._call(line)
            if call.lock and lines_naming[plain_path(call.lock)] > 1:
                raise NotConverted("another line names its lock file, and overlap concerns one schedule only")
            entry.job, entry.outcome = _calling_job(line, url_slug(call.url), call), "converted"
        except NotConverted as reason:
            entry.refuse(reason)

    def _runner_job(
        self, line: CronLine, file: str, lines_naming: Counter[str], cause: str
    ) -> tuple[Job, str]:
        if isinstance(self.runner, LocalRunner):
            job = local_job(line, line.user or self.runner.user, file, lines_naming, self.runner.rehearses)
            _check_readable(job.command)
            _add_timing(job, line)
            # Nobody expects any other program to become an HTTP call.
            has_cause = self.runner.rehearses or re.search(r"\b(curl|wget)\b", line.command)
            return job, "converted for the runner" + (f" ({cause})" if has_cause else "")
        warnings: list[str] = []
        data: dict[str, Any] = {"command": line.command, "stdin": line.stdin, "user": line.user}
        environment = data["env"] = public_environment(line.variables, warnings)
        data = {name: value for name, value in data.items() if value}
        call = runner_call(str(self.runner), data, [line.command, line.stdin], line.variables)
        call.environments = [environment]
        call.warnings += warnings
        stem = slug(program_of(line.command.split()[:1]).partition("=")[0]) or "command"
        return _calling_job(line, stem, call), f"converted for the runner ({cause})"

    def _columns(self, line: str) -> tuple[str, str | None, str]:
        if re.match(r"export\s+\w+=", line):
            raise NotConverted("cron has no export. Write NAME=value alone")
        if not re.match(r"[0-9*@]", line):
            raise NotConverted("it is not a job, a variable or a comment. A job begins with five time fields")
        time_fields = 1 if line.startswith("@") else 5
        before_command = time_fields + self.has_user_column
        columns = line.split(maxsplit=before_command)
        if len(columns) <= before_command:
            user = "a user, " if self.has_user_column else ""
            raise NotConverted(f"a job needs five time fields or a nickname, {user}and then a command")
        if not all(re.fullmatch(r"[\w@*,/~?#-]+", column) for column in columns[:time_fields]):
            raise NotConverted("it does not begin with five time fields, such as 30 2 * * 1-5")
        if re.fullmatch(r"[0-9*?][0-9*?,/-]*", columns[time_fields].split()[0]) and not self.has_user_column:
            raise NotConverted("it has a sixth time field, which cron takes for the command. Keep five")
        if not self.has_user_column and re.match(r"(root|www-data|nobody)\s", columns[-1]):
            raise NotConverted(
                "its command begins with a user's name. If that is a user column, add --system"
            )
        user_name = columns[time_fields] if self.has_user_column else None
        if user_name and (user_name in ("curl", "wget") or not re.fullmatch(r"[\w.@-]+\$?", user_name)):
            raise NotConverted("it has no user column. Import a user's crontab without --system")
        return " ".join(columns[:time_fields]), user_name, columns[-1]

    def _call(self, line: CronLine) -> Call:
        try:
            if program_of([line.shell]) not in SHELLS:
                raise NotConverted("SHELL is not a POSIX shell")
            call = convert_command([line.shell, "-c", line.command], line.variables, line.stdin)
            if "\\\\" in line.typed:
                raise NotConverted("it has a double backslash, which some crons halve and others keep")
        except NotConverted as reason:
            raise NotConverted(f"{reason}{_hint(line.command, line.stdin)}") from None
        if line.stdin:
            call.warnings.append(
                "An unescaped % ends the command. The rest of the line is its standard input."
            )
        return call


def _hint(command: str, stdin: str) -> str:
    if _PASTED.search(command):
        return ". It has a typographic dash or quote, or a no-break space, as pasted text may: retype it"
    return ". An unescaped % ends a command in a crontab: write \\% for a percent sign" if stdin else ""


def _calling_job(line: CronLine, stem: str, call: Call) -> Job:
    _check_readable(call.data)
    limits, warnings = call.limits, [*call.warnings]
    if call.lock and limits.time_limit and limits.time_limit <= SHORT_TIME_LIMIT:
        # onOverlap does not apply to so short a call, so its retries must end before the next time.
        limits.limit_retries(line.timing.shortest_gap - limits.time_limit)
    if call.lock:
        warnings.append("flock became onOverlap: skip. Check that nothing outside this input takes its lock.")
    settings = limit_settings(limits, call.delivery, "skip" if call.lock else "allow", warnings)
    # Editing PATH or respelling a number in the body renames nothing.
    action = (line.command, line.stdin) if call.environments else json.loads(compact_json(call.data))
    request = (call.url, call.delivery, sorted(call.headers.items()), action)
    job = Job(stem, repr((line.timing.fields, line.user, *request)), call, settings, warnings)
    _add_timing(job, line)
    return job


def _add_timing(job: Job, line: CronLine) -> None:
    job.settings |= {"cron": line.timing.cron, "timeZone": line.timing.time_zone}
    job.warnings += _timing_warnings(line.timing)
    if description := _description(line.above, line.variables):
        job.settings["description"] = description


def _check_readable(value: object) -> None:
    if _UNREADABLE in compact_json(value):
        raise NotConverted("it uses text that is not UTF-8. Save the file as UTF-8")


def _description(above: str, variables: Variables) -> str:
    """The comment just above a job, unless it is a disabled line, which may hold anything."""
    text = above.strip("#-= \t\xa0") if above.startswith("#") else ""
    is_prose = not re.search(r"^[*@]|^[0-9][\d,/-]*\s+[\d*]|^m\s+h\s|=|://|\b(curl|wget) ", text)
    is_secret = looks_random(text) or holds_credential(text, variables)
    if not is_prose or is_secret or len(text) > _LONGEST_DESCRIPTION or _UNREADABLE in text:
        return ""
    return text


def _timing_warnings(timing: Timing) -> list[str]:
    minute, hour, *_ = timing.fields
    # Vixie cron and its descendants adjust only jobs with a fixed minute and hour to a clock change.
    follows_the_clock = minute.startswith("*") or hour.startswith("*")
    warnings = []
    if timing.meets_repeated_time:
        warnings.append(
            f"In the repeated hour when clocks in {timing.time_zone} go back, Duebell runs each time once. "
            + (
                "cron runs this job in both passes. For an unbroken rhythm, use UTC or everySeconds."
                if follows_the_clock
                else "So does Vixie cron, but some others run this job twice."
            )
        )
    if timing.meets_skipped_time:
        warnings.append(
            f"Times that are skipped when clocks in {timing.time_zone} go forward run once, at the jump. "
            + (
                "cron leaves them out."
                if follows_the_clock
                else "Vixie cron runs each; some others run none."
            )
        )
    return warnings + day_field_warnings(timing)
