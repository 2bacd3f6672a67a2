"""Recognises secrets by their name or their look. In doubt it says yes, since a leak costs more."""

import re

from duebell.rules.endpoints.urls import origin

_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|credential|cookie|authorization|(api|access|auth|cron)key|signature"
    r"|(^|[-_])(pass|pwd?|key|auth|jwt|bearer|session|creds?|pat|sig|hmac|otp)($|[-_])",
    re.I,
)
_HARMLESS_NAME = re.compile(r"[-_](url|uri|host|file|path|dir|user|username)$|^idempotency-key$|^pwd$", re.I)
_SWITCH = re.compile(r"[0-9]?|true|false|yes|no|on|off|all|none|null", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
# Ordinary, though they mix letters and digits: an escape, a timestamp, v1beta1, and k8s or i18n.
_ORDINARY = re.compile(
    r"%[0-9A-Fa-f]{2}|\b[0-9]{4}-?[0-9]{2}-?[0-9]{2}T[0-9]{2,6}Z?|\bv[0-9](alpha|beta)[0-9]\b"
    r"|(?<![A-Za-z0-9])[a-z][0-9]{1,2}[a-z](?![A-Za-z0-9])"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD = re.compile(r"(?=.*[aeiouyAEIOUY])(?!.*(?i:[^aeiouy]){5})[A-Za-z][a-z]{1,15}")

Span = tuple[int, int]


def is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return any(map(_SECRET_NAME.search, (name, words))) and not _HARMLESS_NAME.search(name)


def looks_random(text: str) -> bool:
    """Whether `text` holds something that a machine made up, rather than words and numbers."""
    text = _ORDINARY.sub(" ", text)
    return bool(_UUID.search(text)) or any(map(_is_random_token, re.findall(r"[A-Za-z0-9_-]{7,}", text)))


def _is_random_token(token: str) -> bool:
    odd_pieces = 0
    for run in re.findall(r"[A-Za-z0-9]+", token):
        pieces = _PIECE.findall(run)
        odd = [piece for piece in pieces if not _WORD.fullmatch(piece)]
        is_hexadecimal = re.fullmatch(r"[0-9a-fA-F]{16,}|(?=.*[0-9])(?=.*[a-f])[0-9a-f]{10,}", run)
        is_long_without_words = len(run) >= 20 and (len(odd) > 1 or len(pieces) == 1)
        has_tiny_pieces = len(run) >= 16 and len(run) < 3.5 * len(pieces)
        if is_hexadecimal or is_long_without_words or has_tiny_pieces:
            return True
        # One change from letters to digits, as in v2 or utf8, is ordinary.
        odd_pieces += len(odd) if len(pieces) > 2 else 0
    return odd_pieces >= 3


def secret_spans(url: str) -> list[Span]:
    """The start and end of each path segment or query value that looks like a secret, in order."""
    query = url.find("?") if "?" in url else len(url)
    spans, previous = [], ""
    for segment in re.compile(r"[^/]+").finditer(url, len(origin(url)), query):
        follows_its_name = is_secret_name(previous) and re.fullmatch(r"(?=.*[0-9]).{6,}", segment[0])
        if follows_its_name or looks_random(segment[0]):
            spans.append(segment.span())
        previous = segment[0]
    for parameter in re.compile(r"(?=[^&])(?:([^&=]*)=)?([^&]*)").finditer(url, query + 1):
        name, value = parameter.groups("")
        if (is_secret_name(name.replace(".", "_")) and not _SWITCH.fullmatch(value)) or looks_random(value):
            spans.append(parameter.span(2))
        elif looks_random(name):
            spans.append(parameter.span())
    # ${NAME} already keeps its value out of sight.
    return [(first, last) for first, last in spans if not re.fullmatch(r"(\$\{\w+\})+", url[first:last])]
