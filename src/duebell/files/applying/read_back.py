"""The text of an export, checked by the reader that `diff` and `apply` use."""

from collections.abc import Callable

from duebell.files.format import source
from duebell.files.format.field_errors import UNKNOWN_FIELD
from duebell.files.format.models import Manifest
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.reader import parse_manifest
from duebell.timing.zones import Tzdata

_FILE = "The export"


def readable_text(
    manifest: Manifest, write: Callable[[Manifest], str], tzdata: Tzdata
) -> tuple[str, dict[str, str]]:
    """Also gives, by key, why a schedule had to be left out. Raises FileError if the text is too large.

    A server may hold what no file can: a timing that it has disabled, or a number such as 1e999.
    """
    text = write(manifest)
    if (size := len(text.encode())) > source.MAX_BYTES:
        detail = (
            f"it would have {size:,} bytes, but only {source.MAX_BYTES:,} can be read back. "
            "Export in parts with --owner, --label or --key-prefix, and give each part its own --name."
        )
        raise FileError([Problem(_FILE, None, detail)])
    if not _fault(text, tzdata):
        return text, {}
    faults = {}
    for schedule in manifest.schedules:
        name = schedule.endpoint or ""
        endpoints = {name: manifest.endpoints[name]} if name in manifest.endpoints else {}
        alone = manifest.model_copy(
            update={"endpoints": endpoints, "calendars": {}, "alerts": {}, "schedules": [schedule]}
        )
        if fault := _fault(write(alone), tzdata):
            faults[schedule.key] = fault
    readable = [each for each in manifest.schedules if each.key not in faults]
    called = {each.endpoint for each in readable} | {each.endpoint for each in manifest.alerts.values()}
    endpoints = {name: each for name, each in manifest.endpoints.items() if name in called}
    return write(manifest.model_copy(update={"endpoints": endpoints, "schedules": readable})), faults


def _fault(text: str, tzdata: Tzdata) -> str | None:
    try:
        parse_manifest(source.Source(_FILE, text), tzdata)
    except FileError as error:
        # A newer server's fields stay, for the release that knows them.
        return next(
            (each.detail for each in error.problems if not each.detail.startswith(UNKNOWN_FIELD)), None
        )
    return None
