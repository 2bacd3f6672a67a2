"""Accounts for every line or object of an import. It quotes no command, since one may hold a secret."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from duebell.files.importers.assembly import Import
from duebell.files.importers.jobs import Entry


def report_lines(file: str, imported: Import, unit: str) -> Iterator[str]:
    for line in (*_outcomes(file, imported), *_warnings(imported), *_variables(imported)):
        for secret in imported.secrets:
            line = line.replace(secret, "***")
        yield line
    yield from ("", _totals(imported, unit))


def _outcomes(file: str, imported: Import) -> Iterator[str]:
    for position, entry in enumerate(imported.entries):
        parts = [
            f"{entry.file or file}:{entry.line}",
            entry.subject,
            entry.outcome,
            imported.keys.get(position),
        ]
        yield ": ".join(part for part in parts if part)


def _warnings(imported: Import) -> Iterator[str]:
    entries_with: dict[str, list[Entry]] = defaultdict(list)
    for entry in imported.entries:
        for warning in [*entry.warnings, *(entry.job.warnings if entry.job else [])]:
            entries_with[warning].append(entry)
    if entries_with:
        yield ""
    for warning, entries in entries_with.items():
        yield f"warning: {warning} ({_places(entries)})"


def _variables(imported: Import) -> Iterator[str]:
    if imported.variables:
        yield from ("", "Set these environment variables before you apply the file:")
    for variable in imported.variables:
        yield f"  {variable.name}: {variable.source} ({_places(variable.entries)})"


def _totals(imported: Import, unit: str) -> str:
    counts = Counter({"converted": 0, "not converted": 0})
    for entry in imported.entries:
        counts["not converted" if entry.is_left_out else entry.outcome.split()[0].rstrip(":")] += 1
    total = len(imported.entries)
    parts = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return f"{total} {unit}{'' if total == 1 else 's'}: {parts}."


def _places(entries: list[Entry]) -> str:
    lines_in: dict[str, list[int]] = defaultdict(list)
    for entry in entries:
        lines_in[entry.file].append(entry.line)
    return "; ".join(
        f"{PurePath(file).name} {_line_list(lines)}".lstrip() for file, lines in lines_in.items()
    )


def _line_list(lines: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][-1] == line - 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"line {listed}" if listed.isdigit() else f"lines {listed}"
