"""Names that depend on what a job does, never on where it stands in the input or on a secret."""

import re
import unicodedata
from hashlib import sha256
from pathlib import PurePath
from urllib.parse import urlsplit

from duebell.files.format.likely_secrets import secret_spans

_LONGEST_SLUG = 40


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:_LONGEST_SLUG].rstrip("-")


def url_slug(url: str) -> str:
    """From the last two segments of the path that hold no secret, or else from the host."""
    for first, last in reversed(secret_spans(url)):
        url = url[:first] + "${SECRET}" + url[last:]
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.strip("/").split("/") if "${" not in segment]
    return slug("/".join(segments[-2:])) or slug(parts.hostname or "") or "call"


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def name_for_file(path: str, fallback: str) -> str:
    return slug(PurePath(path).stem) or fallback


def numbered(name: str, taken: set[str], separator: str) -> str:
    """Take `name`, or the first of name-2, name-3 and so on that is free."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{separator}{number}"
    taken.add(candidate)
    return candidate
