"""Reads the `crons` and `schedules` of a vercel.json, as the requests that Vercel makes for them."""

import re
from dataclasses import dataclass

from duebell.files.format.problems import FileError
from duebell.files.format.source import Source
from duebell.files.format.yaml_tree import Node, parse_documents
from duebell.files.importers.calls import to_call
from duebell.files.importers.jobs import Credential, Entry, Job, NotConverted
from duebell.files.importers.limits import limit_settings
from duebell.files.importers.naming import url_slug
from duebell.files.importers.nodes import settings_of, text_at
from duebell.files.importers.request import Request, count
from duebell.files.importers.timing import day_field_warnings, read_timing
from duebell.files.importers.variables import Variables, unknown
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_SECRET = Credential("CRON_SECRET", "the project's CRON_SECRET at Vercel, or any text if it has none")


@dataclass
class VercelReader:
    url: str
    now: Instant
    tzdata: Tzdata

    def read(self, source: Source) -> list[Entry]:
        """One entry for each cron job and schedule. Raises FileError."""
        documents, problems = parse_documents(source)
        if problems:
            raise FileError(problems)
        entries = []
        for document in documents:
            if crons := document.child("crons"):
                if not isinstance(crons.value, list):
                    raise source.error(crons.line, "crons must be a list. Put it in [ ].")
                entries += [self._entry(item, None) for item in crons.value]
            if schedules := document.child("schedules"):
                if not isinstance(schedules.value, dict):
                    raise source.error(schedules.line, "schedules must be an object, with a name for each.")
                entries += [self._entry(item, name) for name, item in schedules.value.items()]
        return entries

    def _entry(self, item: Node, name: str | None) -> Entry:
        entry = Entry(item.line, (name or "")[:100], "converted")
        try:
            entry.job = self._job(_cron_job(item) if name is None else _schedule(item))
        except NotConverted as reason:
            entry.refuse(reason)
        return entry

    def _job(self, given: dict[str, str]) -> Job:
        timing = read_timing(given["schedule"], given.get("timezone", "UTC"), self.now, self.tzdata)
        if not given["path"].startswith("/") or "\0" in given["path"]:
            raise NotConverted("its path must begin with /, and be plain text")
        headers = [
            ("User-Agent", "vercel-cron/1.0"),
            ("x-vercel-cron-schedule", timing.cron),
            ("Authorization", f"Bearer {unknown(_SECRET.variable)}"),
        ]
        request = Request(self.url + given["path"].partition("#")[0], headers=headers)
        call = to_call(request, Variables(stored={_SECRET.variable: _SECRET}))
        warnings = [
            "Remove the job from vercel.json and deploy once this is applied, or both will call it.",
            *call.warnings,
            *day_field_warnings(timing),
        ]
        settings = {
            "cron": timing.cron,
            "timeZone": timing.time_zone,
            "spreadSeconds": 60 * count(given.get("jitter", "0"), "its jitter") or None,
            **limit_settings(call.limits, call.delivery, "allow", warnings),
        }
        return Job(
            url_slug(call.url), repr((timing.fields, timing.time_zone, call.url)), call, settings, warnings
        )


def _cron_job(item: Node) -> dict[str, str]:
    given = settings_of(item, required=["path", "schedule"], optional=[])
    fields = given["schedule"].split()
    if len(fields) != 5 or re.search(r"[A-Za-z]", given["schedule"]):
        raise NotConverted("Vercel takes only five time fields, written as numbers, so this job has not run")
    if "*" not in (fields[2], fields[4]):
        raise NotConverted("Vercel refuses a day of the month beside a weekday, so this job has not run")
    return given


def _schedule(item: Node) -> dict[str, str]:
    if not text_at(item, "path"):
        raise NotConverted("it has no path, and only Vercel can reach its other kinds of target")
    if text_at(item, "requestMethod").upper() != "GET":
        raise NotConverted("its requestMethod is not GET, the one request that the file describes in full")
    return settings_of(item, required=["path", "schedule", "requestMethod"], optional=["timezone", "jitter"])
