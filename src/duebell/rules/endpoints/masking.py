"""Mask an endpoint's secrets where a receiver's answer quotes them, escaped or not."""

import html
import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import msgspec
from msgspec import Struct

from duebell.definition.stored_json import read_or, read_texts
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.url_secrets import possible_secrets
from duebell.rules.occurrences.attempts import Attempt

KEPT_BYTES = 1024

MASK = b"[masked]"
# Anything shorter turns up inside other words by chance, so it is masked only where it stands alone.
_DISTINCTIVE = 4
# What a URL holds in the clear is only guessed to be secret, and short words are mostly not.
_SHORTEST_IN_URL = 8
_MOST_PARTS = 8  # of one value
_MOST_LAYERS = 3  # of escaping, as in a URL within JSON within JSON
_LONGEST_ESCAPE = 6
_ESCAPE = re.compile(rb'%([0-9A-Fa-f]{2})|\\u00([0-7][0-9A-Fa-f])|\\(["\\/\'])|(&#?[0-9A-Za-z]{2,6};)')
_CUT_ESCAPE = re.compile(rb"(%[0-9A-Fa-f]?|\\(u[0-9A-Fa-f]{0,3})?|&#?[0-9A-Za-z]{0,6})\Z")

Span = tuple[int, int]


class Secrets(Struct, frozen=True, gc=False):
    """An endpoint's secrets as they are stored. Every call has one, so nothing is worked out in advance."""

    url: str
    secret_headers: str
    secret_values: str
    signing: tuple[str, ...]
    auth: str | None = None
    tokens: tuple[str, ...] = ()  # never stored, so only the node that made the call knows them

    @classmethod
    def of(cls, endpoint: Endpoint, signing: tuple[str, ...]) -> "Secrets":
        return cls(endpoint.url, endpoint.secret_headers, endpoint.secret_values, signing, endpoint.auth)

    def kept_answer(self, body: bytes, is_cut: bool) -> bytes:
        """The start of the body, masked. A body that `is_cut` may end in the middle of a secret."""
        if not body:
            return body
        quoted = [secret for secret, core in _spellings(self) if is_cut or core in body]
        if not quoted:
            return body[:KEPT_BYTES]
        reach = KEPT_BYTES + _LONGEST_ESCAPE * max(map(len, quoted))
        spans = _spans(body[:reach], quoted, is_cut or len(body) > reach)
        kept, position = b"", 0
        for start, end in sorted(spans):
            if start >= position:
                kept += body[position:start] + MASK
            position = max(position, end)
        return (kept + body[position:KEPT_BYTES])[:KEPT_BYTES]

    def masked(self, text: bytes) -> bytes:
        """For text of any length. It finds only the plain spellings."""
        for secret in sorted((each for each, _ in _spellings(self)), key=len, reverse=True):
            text = text.replace(secret, MASK) if len(secret) >= _DISTINCTIVE else text
        return text


def masked_attempt(attempt: Attempt, endpoint: Endpoint | None) -> Attempt:
    """For showing an answer that was stored before what it quotes was known to be a secret."""
    if endpoint is None:
        return attempt
    body = attempt.response_body.encode()
    kept = Secrets.of(endpoint, (endpoint.secret,)).kept_answer(body, is_cut=len(body) >= KEPT_BYTES)
    if kept == body[:KEPT_BYTES]:
        return attempt
    return msgspec.structs.replace(attempt, response_body=kept.decode(errors="replace"))


@lru_cache(maxsize=16_384)
def _spellings(secrets: Secrets) -> tuple[tuple[bytes, bytes], ...]:
    """Each text to mask, with its core: its longest run of letters and digits, which no escaping changes."""
    texts = [text.encode() for text in possible_secrets(secrets.url) if len(text) >= _SHORTEST_IN_URL]
    for secret in secrets.signing:
        texts += [secret.encode(), secret.removeprefix("whsec_").encode()]
    for value in read_texts(secrets.secret_headers).values():
        texts += islice(_header_parts(value.encode()), _MOST_PARTS)
    for value in read_texts(secrets.secret_values).values():
        parts = [part for part in re.split(rb"[/&=]", value.encode()) if len(part) >= _SHORTEST_IN_URL]
        texts += [value.encode(), *parts[:_MOST_PARTS]]
    if secrets.auth and (client_secret := read_or(secrets.auth, dict, {}).get("clientSecret")):
        texts.append(str(client_secret).encode())
    texts += [token.encode() for token in secrets.tokens]
    # A receiver may quote what it has decoded, and forms write a space as +.
    decoded = {each for text in texts for each in (text, _unescape(text)[0], text.replace(b"+", b" "))}
    spellings = {each for text in decoded for each in (text, text.replace(b" ", b"+")) if each}
    return tuple((each, max(re.split(rb"[^0-9A-Za-z]+", each), key=len)) for each in spellings)


def _header_parts(value: bytes) -> Iterator[bytes]:
    """The value, and what a receiver takes out of it: a token, a password, a cookie."""
    yield value
    scheme, _, credentials = value.partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            user, _, password = b64decode(credentials).partition(b":")
            yield password or user
    for part in re.split(rb"[\s,;]+", credentials if scheme.isalpha() else value):
        yield part
        yield part.rstrip(b"=").partition(b"=")[2].strip(b'"')


def _spans(body: bytes, secrets: list[bytes], is_cut: bool) -> set[Span]:
    """Where the secrets begin within the kept bytes, found by taking off one layer of escaping at a time."""
    spans = set()
    text = body
    offsets: Sequence[int] = range(len(body) + 1)  # where each byte of the text, and its end, is in the body
    for _ in range(_MOST_LAYERS):
        for secret in secrets:
            spans |= {(offsets[start], offsets[end]) for start, end in _quotes(text, secret)}
            if is_cut and (start := _cut_quote(text, secret)) is not None:
                spans.add((offsets[start], len(body)))
        text, places = _unescape(text)
        offsets = [offsets[place] for place in places]
    return {span for span in spans if span[0] < KEPT_BYTES}


def _quotes(text: bytes, secret: bytes) -> Iterator[Span]:
    end = 0
    while 0 <= (start := text.find(secret, end)) < KEPT_BYTES:
        end = start + len(secret)
        stands_alone = not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
        if len(secret) >= _DISTINCTIVE or stands_alone:
            yield start, end


def _cut_quote(text: bytes, secret: bytes) -> int | None:
    """Where the text's end begins to be the secret's beginning."""
    whole = _CUT_ESCAPE.sub(b"", text)
    start = -1
    while 0 <= (start := text.find(secret[:_DISTINCTIVE], start + 1)) < KEPT_BYTES:
        if len(whole) - start >= _DISTINCTIVE and secret.startswith(whole[start:]):
            return start
    return None


def _unescape(text: bytes) -> tuple[bytes, list[int]]:
    """The text without URL, JSON and HTML escapes, and where each of its bytes, and its end, came from."""
    pieces, position = [], 0
    places: list[int] = []
    for escape in _ESCAPE.finditer(text):
        if entity := escape[4]:
            meant = html.unescape(entity.decode()).encode()
        else:
            meant = escape[3] or bytes([int(escape[1] or escape[2], 16)])
        pieces += [text[position : escape.start()], meant]
        places += [*range(position, escape.start()), *[escape.start()] * len(meant)]
        position = escape.end()
    return b"".join([*pieces, text[position:]]), [*places, *range(position, len(text) + 1)]
