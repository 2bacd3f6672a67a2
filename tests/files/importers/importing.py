"""Runs `duebell import`, and reads its output back as `apply` would."""

from functools import cache
from typing import NamedTuple

from typer.testing import CliRunner

from duebell.cli.files.imports import import_app
from duebell.files.format.reader import ManifestFile, parse_manifest
from duebell.files.format.source import Source
from duebell.timing.zones import Tzdata

tzdata = cache(Tzdata.load)


class Imported(NamedTuple):
    output: str
    report: str
    file: ManifestFile
    status: int

    @property
    def schedules(self):
        return [schedule.fields() for schedule in self.file.manifest.schedules]

    def only(self):
        """The one schedule's fields, and its endpoint's."""
        assert len(self.schedules) == 1, self.report
        return self.schedules[0], self.file.manifest.endpoints[self.schedules[0]["endpoint"]].fields()


def invoke(*arguments, stdin=None):
    return CliRunner().invoke(import_app, list(arguments), input=stdin, catch_exceptions=False)


def run_import(text, *arguments):
    result = invoke(*arguments, stdin=text)
    assert result.exit_code in (0, 3), result.stderr
    file = parse_manifest(Source("out.yaml", result.stdout), tzdata())
    return Imported(result.stdout, result.stderr, file, result.exit_code)


def import_crontab(text, *options, zone="UTC"):
    return run_import(text, "crontab", "-", "--time-zone", zone, *options)


def import_kubernetes(text, *options):
    return run_import(text, "kubernetes", "-", *options)
