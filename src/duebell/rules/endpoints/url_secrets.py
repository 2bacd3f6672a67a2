"""Which parts of a URL may be a secret in the clear.

Nobody can tell for sure, so whatever is not plainly a few short words counts as one.
"""

import re

from duebell.rules.endpoints.urls import origin, text_around_names

_MOST_WORDS = 3
_WORD_BREAK = re.compile(r"[-_.:]+|(?<=[a-z]{3})(?=[A-Z][a-z]{2})")
_PLAIN_WORD = re.compile(r"[A-Za-z]?([a-z]{0,13}[0-9]?|[0-9]{1,3})")
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy0-9]{5}")
_NAMES_A_SECRET = re.compile(r"secret|token|key|pass|auth", re.IGNORECASE)


def possible_secrets(url: str) -> list[str]:
    """The path's segments that are not plain, and each value in the query. A `${NAME}` is neither."""
    path, _, query = url[len(origin(url)) :].partition("?")
    found = []
    follows_label = False  # as in /token/banana
    for segment in path.split("/"):
        is_label = bool(_NAMES_A_SECRET.search("".join(text_around_names(segment))))
        found += [
            text for text in text_around_names(segment) if follows_label or is_label or not _is_plain(text)
        ]
        follows_label = is_label
    for parameter in query.split("&"):
        name, has_value, value = parameter.partition("=")
        found += [text for text in text_around_names(name) if not (has_value and _is_plain(text))]
        found += text_around_names(value)
    return found


def _is_plain(text: str) -> bool:
    words = _WORD_BREAK.split(text)
    return len(words) <= _MOST_WORDS and all(
        _PLAIN_WORD.fullmatch(word) and not _UNPRONOUNCEABLE.search(word.lower()) for word in words
    )
