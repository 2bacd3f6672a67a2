"""Takes the secrets out of a job's URL."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from urllib.parse import quote_plus, urlsplit

from duebell.files.format.likely_secrets import Span, is_secret_name, looks_random, secret_spans
from duebell.files.importers.credentials import SHORTEST_SECRET, credential_for
from duebell.files.importers.jobs import Credential, NotConverted, SecretValue
from duebell.files.importers.variables import UNKNOWN, Variables
from duebell.rules.endpoints.urls import origin


def secret_url(url: str, variables: Variables) -> SecretValue:
    """The URL as text and variables. It begins with its origin, and the text may hold unknown variables."""
    hidden = [False] * len(url)
    path = len(origin(url))
    for first, last in _spans(url, variables):
        if last <= path:
            raise NotConverted("its host holds a credential, which only a path, query or header can hide")
        hidden[first:last] = [True] * (last - first)
    # Neighbouring segments, as in a Slack webhook, are one secret.
    for slash in re.finditer(r"(?<=.)/(?=.)", url.partition("?")[0]):
        hidden[slash.start()] |= hidden[slash.start() - 1] and hidden[slash.end()]
    parts: list[str | Credential] = []
    before, query = "", url.find("?")
    for is_secret, places in groupby(range(len(url)), lambda at: hidden[at] and at > path and at != query):
        text = "".join(url[at] for at in places)
        parts.append(_credential(text, before, variables) if is_secret else text)
        before += text
    return tuple(parts)


def _spans(url: str, variables: Variables) -> Iterator[Span]:
    # Dots keep each unknown variable's place, without its name passing for a secret.
    dotted = UNKNOWN.sub(lambda used: "." * len(used[0]), url)
    yield from secret_spans(dotted)
    for used in UNKNOWN.finditer(url):
        if used[1] in variables.stored or is_secret_name(used[1]):
            yield used.span()
    for name, value in variables.values.items():
        if value and is_secret_name(name):
            spellings = f"{re.escape(value)}|{re.escape(quote_plus(value))}"
            whole_part = rf"(?<=[/=])(?:{spellings})(?![^/?&])"
            pattern = spellings if len(value) >= SHORTEST_SECRET else whole_part
            yield from (found.span() for found in re.finditer(pattern, dotted))


def _credential(value: str, before: str, variables: Variables) -> Credential:
    parameter = re.search(r"[?&]([\w.-]{1,30})=$", before) if "?" in before else None
    if parameter:
        part, source = parameter[1], f"the value of {parameter[1]} in the URL"
    else:
        part = "query" if "?" in before else "path"
        source = f"the secret part of the URL's {part}"
    fallback = f"{urlsplit(origin(before)).hostname}_{part}"
    credential = credential_for(value, fallback, f"{source}, as written there", variables)
    # In ?key=reports the value is more likely the name of something, which other jobs may use too.
    is_word = credential.made_up and part == "key" and value.isalpha() and not looks_random(value)
    return replace(credential, may_be_a_word=is_word)
