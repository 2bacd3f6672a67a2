import gzip
import html
import json
import zlib
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest

from duebell.rules.endpoints.masking import Secrets
from tests.support.marks import only_sqlite
from tests.support.servers import START

TOKEN = 'sk/Zx81+kQp"L0<aVt7&Yw\\Rb3=='
SECRETS = Secrets(
    "https://example.com/${HOOK}",
    json.dumps(
        {
            "Authorization": f"Bearer {TOKEN}",
            "Proxy-Authorization": "Basic " + b64encode(b"ann:open sesame").decode(),
            "Cookie": "session=abcd1234; pin=77",
        }
    ),
    json.dumps({"HOOK": "one%2Ftwo%20three"}),
    ("whsec_c2lnbmluZy1zZWNyZXQ+/w==",),
)
ESCAPES = {
    "none": str,
    "JSON": lambda text: json.dumps(text)[1:-1],
    "PHP's JSON": lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    ".NET's JSON": lambda text: "".join(c if c.isalnum() else f"\\u{ord(c):04X}" for c in text),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "URL": quote,
    "form": quote_plus,
    "URL in JSON": lambda text: quote(text).replace("/", "\\/"),
    "HTML": html.escape,
}


def kept(body: str, is_cut: bool = False) -> str:
    return SECRETS.kept_answer(body.encode(), is_cut).decode()


@pytest.mark.parametrize("escape", ESCAPES.values(), ids=ESCAPES)
def test_each_secret_is_masked_however_it_is_escaped(escape):
    for secret in (
        f"Bearer {TOKEN}",
        TOKEN,
        "open sesame",
        "abcd1234",
        "one%2Ftwo%20three",
        "one/two three",
        "whsec_c2lnbmluZy1zZWNyZXQ+/w==",
        "c2lnbmluZy1zZWNyZXQ+/w==",
    ):
        assert kept(f"é 100% ({escape(secret)}) and ({escape(secret)})") == "é 100% ([masked]) and ([masked])"


@pytest.mark.parametrize("escape", ESCAPES.values(), ids=ESCAPES)
def test_a_secret_that_is_cut_is_masked_too(escape):
    for length in range(1, len(escape(TOKEN))):
        padding = "." * (1024 - length)
        assert kept(padding + escape(TOKEN)) == (padding + "[masked]")[:1024]
    for length in range(len(escape(TOKEN[:4])), len(escape(TOKEN))):
        assert kept("bad: " + escape(TOKEN)[:length], is_cut=True) == "bad: [masked]"


def test_other_text_stays_as_it_came():
    text = 'Bearer expected; session {"id": 1770, "path": "\\/a%20b&amp;\\ud83d&#99999999;"} sk/Zx'

    assert kept(text) == text
    assert kept("pin 77 of 1770") == "pin [masked] of 1770"


def test_a_quoted_secret_is_never_stored(server, receiver):
    made = server.post(
        "/v1/endpoints",
        {
            "url": receiver.url("/hook?t=${T}"),
            "secretHeaders": {"Authorization": "Bearer hush-header"},
            "secretValues": {"T": "hush-value"},
        },
    )
    id = made["endpoint"]["id"]
    new = server.post(f"/v1/endpoints/{id}/rotate-secret")["secret"]
    quoted = f"{made['secret']} {new} hush-header".encode()
    receiver.answer = lambda call: (401, {}, (call.path.encode() + b" " + quoted).ljust(1060) + quoted)
    run = server.put("job", delaySeconds=0, endpoint=id)["occurrence"]["id"]
    server.advance(START)
    server.control("job", "cancel")
    server.call("DELETE", f"/v1/endpoints/{id}")  # so that only what was stored can be at work

    assert server.attempts(run)[0]["responseBody"].strip() == "/hook?t=[masked] [masked] [masked] [masked]"


def test_an_answer_that_was_stored_unmasked_is_masked_when_read(server, receiver):
    receiver.answer = (401, {}, b"hush-header is wrong".ljust(1016) + b"hush-header")
    answer = server.put("job", delaySeconds=0, url=receiver.url())
    server.advance(START)

    path = f"/v1/endpoints/{answer['schedule']['endpoint']}"
    server.call("PATCH", path, {"secretHeaders": {"X-Key": "hush-header"}})

    [attempt] = server.attempts(answer["occurrence"]["id"])
    assert attempt["responseBody"].split() == ["[masked]", "is", "wrong", "[masked]"]


@only_sqlite
@pytest.mark.parametrize(
    ("encoding", "body", "shown"),
    [
        ("gzip", gzip.compress(b"hush-header is wrong"), "[masked] is wrong"),
        ("deflate", zlib.compress(b"x" * 5_000_000), "x" * 1024),
        ("br", b"\x0b\x01\x80no\x03", "[compressed, and not readable as gzip]"),
    ],
    ids=["gzip", "deflate", "br"],
)
def test_a_compressed_error_does_not_look_empty(server, receiver, encoding, body, shown):
    receiver.answer = (500, {"Content-Encoding": encoding}, body)
    id = server.add_endpoint(receiver.url(), secretHeaders={"X-Key": "hush-header"})
    run = server.put("job", delaySeconds=0, endpoint=id)["occurrence"]["id"]
    server.advance(START)

    assert server.attempts(run)[0]["responseBody"] == shown
