"""Reads a crontab, line by line."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from duebell.files.format.data import compact_json
from duebell.files.format.likely_secrets import looks_random
from duebell.files.importers.commands import SHELLS, convert_command, program_of
from duebell.files.importers.credentials import holds_credential
from duebell.files.importers.dialects import check_crontab_times
from duebell.files.importers.jobs import Call, Entry, Job, NotConverted
from duebell.files.importers.limits import limit_settings
from duebell.files.importers.naming import slug, url_slug
from duebell.files.importers.runner import public_environment, runner_call
from duebell.files.importers.timing import Timing, read_timing
from duebell.files.importers.variables import Variables
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_LONGEST_LINE = 100_000
_LONGEST_DESCRIPTION = 200
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)\s*=\s*(.*)")
_PASTED = re.compile(r"\s[\u2013\u2014\u2018\u201c]|\xa0")
# What a byte that is not UTF-8 is read as.
_UNREADABLE = "\ufffd"
_SETTINGS_OF_CRON = ("CRON_TZ", "MAILTO", "MAILFROM", "RANDOM_DELAY")
_VARIABLE_WARNINGS = {
    "CRON_TZ": "CRON_TZ sets the zone of the lines below, as in cronie. Debian's cron does not read it.",
    "TZ": "TZ sets only the commands' environment, so it does not change the schedules' time zone.",
    "MAILTO": "MAILTO is not carried over. To be told when a run fails, use `duebell alerts set`.",
    "RANDOM_DELAY": "RANDOM_DELAY is not carried over. The nearest setting is spreadSeconds.",
}


@dataclass
class CrontabReader:
    time_zone: str
    has_user_column: bool
    runner: str | None
    now: Instant
    tzdata: Tzdata
    _values: dict[str, str] = field(default_factory=dict)

    def read(self, text: str) -> list[Entry]:
        """One entry for every line."""
        entries = []
        above = ""
        for number, typed in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
            line, entry = typed.strip(), Entry(number)
            try:
                self._read_line(line, above, entry)
            except NotConverted as reason:
                entry.refuse(reason)
            entries.append(entry)
            above = line
        return entries

    def _read_line(self, line: str, above: str, entry: Entry) -> None:
        if not line or line.startswith("#"):
            entry.outcome = "comment" if line else "blank"
        elif len(line) > _LONGEST_LINE:
            raise NotConverted(f"the line is longer than {_LONGEST_LINE:,} characters")
        elif assignment := _ASSIGNMENT.fullmatch(line):
            name, value = assignment.groups()
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            self._values[name] = value[1:-1] if quoted else value
            entry.outcome = f"variable {name}"
            if value.strip("'\"") and name in _VARIABLE_WARNINGS:
                entry.warnings.append(_VARIABLE_WARNINGS[name])
            if not quoted and re.search(r"\$|\s#", value):
                entry.warnings.append("cron takes a variable's value as it stands, with any $ or # in it.")
        else:
            entry.job, entry.outcome = self._job(line, above)

    def _job(self, line: str, above: str) -> tuple[Job, str]:
        cron, user, typed = self._columns(line)
        check_crontab_times(cron)
        timing = read_timing(cron, self._values.get("CRON_TZ") or self.time_zone, self.now, self.tzdata)
        variables = Variables({n: v for n, v in self._values.items() if n not in _SETTINGS_OF_CRON})
        command, stdin = _split_at_percent(typed)
        warnings = _timing_warnings(timing)
        try:
            call, outcome = self._call(typed, command, stdin, variables), "converted"
            stem = url_slug(call.url)
        except NotConverted as reason:
            cause = f"{reason}{self._hint(command, stdin)}"
            if self.runner is None:
                raise NotConverted(cause) from None
            data: dict[str, Any] = {"command": command, "stdin": stdin, "user": user}
            environment = data["env"] = public_environment(variables, warnings)
            data = {name: value for name, value in data.items() if value}
            call = runner_call(self.runner, data, [command, stdin], variables)
            call.environments = [environment]
            outcome = f"converted for the runner ({cause})"
            stem = slug(program_of(command.split()[:1]).partition("=")[0]) or "command"
        if _UNREADABLE in compact_json(call.data):
            raise NotConverted("it uses text that is not UTF-8. Save the file as UTF-8")
        settings = {"cron": timing.cron, "timeZone": timing.time_zone}
        settings |= limit_settings(call.limits, call.delivery, "allow", warnings)
        if description := _description(above, variables):
            settings["description"] = description
        # Editing PATH or respelling a number in the body renames nothing.
        action = (command, stdin) if call.environments else json.loads(compact_json(call.data))
        identity = repr((timing.fields, user, call.url, call.delivery, sorted(call.headers.items()), action))
        return Job(stem, identity, call, settings, [*call.warnings, *warnings]), outcome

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
        user_name = columns[time_fields] if self.has_user_column else None
        if user_name and (user_name in ("curl", "wget") or not re.fullmatch(r"[\w.@-]+\$?", user_name)):
            raise NotConverted("it has no user column. Import a user's crontab without --system")
        return " ".join(columns[:time_fields]), user_name, columns[-1]

    def _call(self, typed: str, command: str, stdin: str, variables: Variables) -> Call:
        shell = variables.values.get("SHELL", "/bin/sh")
        if program_of([shell]) not in SHELLS:
            raise NotConverted("SHELL is not a POSIX shell")
        call = convert_command([shell, "-c", command], variables, stdin)
        if "\\\\" in typed:
            raise NotConverted("it has a double backslash, which some crons halve and others keep")
        if stdin:
            call.warnings.append(
                "An unescaped % ends the command. The rest of the line is its standard input."
            )
        return call

    def _hint(self, command: str, stdin: str) -> str:
        words = command.split()
        if not self.has_user_column and words[:1] in (["root"], ["www-data"], ["nobody"]):
            return ". If that is a user column, add --system"
        if _PASTED.search(command):
            return ". It has a typographic dash or quote, or a no-break space, as pasted text may: retype it"
        return ". An unescaped % ends a command in a crontab: write \\% for a percent sign" if stdin else ""


def _split_at_percent(typed: str) -> tuple[str, str]:
    """The command, and its standard input, in which each further % is a line end."""
    parts = [""]
    for piece in re.findall(r"\\.|.", typed):
        if piece == "%":
            parts.append("")
        else:
            parts[-1] += "%" if piece == "\\%" else piece
    stdin = "\n".join(parts[1:])
    return parts[0].rstrip(" \t"), stdin + "\n" if stdin and not stdin.endswith("\n") else stdin


def _description(above: str, variables: Variables) -> str:
    """The comment just above a job, unless it is a disabled line, which may hold anything."""
    text = above.strip("#-= \t\xa0") if above.startswith("#") else ""
    is_prose = not re.search(r"^[*@]|^[0-9][\d,/-]*\s+[\d*]|^m\s+h\s|=|://|\b(curl|wget) ", text)
    is_secret = looks_random(text) or holds_credential(text, variables)
    if not is_prose or is_secret or len(text) > _LONGEST_DESCRIPTION or _UNREADABLE in text:
        return ""
    return text


def _timing_warnings(timing: Timing) -> list[str]:
    minute, hour, day, _, weekday = timing.fields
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
    if "*" not in (day, weekday):
        rule = (
            "one begins with *, so both must match"
            if day.startswith("*") or weekday.startswith("*")
            else "a day that matches either one runs"
        )
        warnings.append(f"Both day fields are restricted: {rule}. That is Vixie cron's rule; others differ.")
    return warnings
