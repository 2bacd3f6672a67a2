"""Where cron and Kubernetes read an expression differently from Duebell."""

import re

from duebell.files.importers.jobs import NotConverted
from duebell.timing.cron_fields import FIELDS, WEEKDAY, Field

_TERM = re.compile(r"(?P<start>\w+)(?:-(?P<end>\w+))?(?P<step>/[0-9]+)?")


def check_crontab_times(cron: str) -> None:
    """Refuses forms that Duebell would run, or advise on, although the job may never have run."""
    for field, text in zip(FIELDS, cron.split(), strict=False):
        for term in filter(None, map(_TERM.fullmatch, text.split(","))):
            start, end, step = _number(field, term["start"]), _number(field, term["end"]), term["step"] or ""
            if start is None:
                continue
            if step and not term["end"]:
                raise NotConverted(
                    f"Debian's cron ignores a whole crontab that has {term[0]}, a step without a range. "
                    f"If the job should run, write {start}-{field.highest}{step}"
                )
            if field is WEEKDAY and end == 0 and start > 0:
                raise NotConverted(
                    f"Debian's cron matches no day for {term[0]}. "
                    f"If the job should run on those days, write {start}-7{step}"
                )
            if end is not None and end < start:
                raise NotConverted(
                    f"cron matches nothing for the backward range {term[0]}. "
                    "If the job should run then, write two ranges that go forwards"
                )


def from_kubernetes(cron: str, warnings: list[str]) -> str:
    """Kubernetes reads ? as *, and counts a day field as restricted unless it has a * with no step."""
    fields = cron.replace("?", "*").split()
    if len(fields) != 5:
        if len(fields) == 6:
            raise NotConverted("its schedule has six fields, which Kubernetes refuses")
        return cron
    for term in filter(None, map(_TERM.fullmatch, fields[4].split(","))):
        start, end = _number(WEEKDAY, term["start"]), _number(WEEKDAY, term["end"])
        if 7 in (start, end) or (start and end == 0):
            raise NotConverted(
                f"Kubernetes refuses the weekdays {term[0]}, so this CronJob has not run. "
                "Its week goes from Sunday (0) to Saturday (6): write a weekend as 0,6"
            )
    for position in (2, 4):
        if any(re.fullmatch(r"\*(/0*1)?", term) for term in fields[position].split(",")):
            fields[position] = "*"
    # Its weekdays end at 6, so an open-ended step does not reach a second Sunday at 7.
    fields[4] = re.sub(r"(^|,)(\w+)/", r"\1\2-6/", fields[4])
    if "*" not in (fields[2], fields[4]):
        starred = fields[2].startswith("*") or fields[4].startswith("*")
        fields[2], fields[4] = fields[2].replace("*", "1-31"), fields[4].replace("*", "0-6")
        warnings.append(
            "Both day fields are restricted: a day that matches either one runs, as in Kubernetes."
            + (" The * is written as a range, since Duebell would otherwise need both." if starred else "")
        )
    return " ".join(fields)


def _number(field: Field, text: str | None) -> int | None:
    """None for what is no value of the field, which the cron parser goes on to explain."""
    if text and text.upper() in field.names:
        return field.lowest + field.names.index(text.upper())
    is_value = text and re.fullmatch(r"[0-9]{1,9}", text) and field.lowest <= int(text) <= field.highest
    return int(text) if text and is_value else None
