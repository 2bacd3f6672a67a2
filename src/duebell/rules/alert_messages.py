"""An alert in words: what failed, how often and why, for Slack and for mail."""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from duebell.rules.alerts import MOST_CAUSES, NAMED_PER_NOTICE, AlertType
from duebell.timing.instants import Instant, to_datetime

NAMED_IN_SLACK = 10  # a channel is no place for a hundred lines

_LONGEST_NAME = 200
_LONGEST_CAUSE = 300


class AlertFacts(NamedTuple):
    type: AlertType
    project: str  # its name
    count: int  # type: ignore[assignment]  # it hides tuple.count
    first_at: Instant
    last_at: Instant
    schedules: Sequence[tuple[str, str | None]]  # id and key
    endpoints: Sequence[tuple[str, str | None]]  # id and name
    causes: Sequence[tuple[str, int]]  # in words, and how often
    public_url: str
    destination: str | None = None  # the name of the one that failed


class _Line(NamedTuple):
    text: str
    url: str | None = None


def slack_message(facts: AlertFacts) -> dict[str, Any]:
    """Rich text holds words and links apart, so nothing that a user wrote is read as markup or a mention."""
    title, link = _title(facts), _main_link(facts)
    parts = [_slack_section({"type": "text", "text": title, "style": {"bold": True}})]
    parts.append(_slack_line(_Line(_summary(facts))))
    for heading, lines in _lists(facts, NAMED_IN_SLACK):
        parts.append(_slack_section({"type": "text", "text": heading, "style": {"bold": True}}))
        parts.append({"type": "rich_text_list", "style": "bullet", "elements": [*map(_slack_line, lines)]})
    parts.append(_slack_line(link))
    # This is what a notification shows. Slack reads only & < and > in it, once markup is off.
    plain = "\n".join([title, *(line.text for line in _causes(facts)[:1]), f"{link.text}: {link.url}"])
    return {
        "text": html.escape(plain, quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": [{"type": "rich_text", "elements": parts}],
    }


def mail_message(facts: AlertFacts) -> dict[str, str]:
    """The body of a call to a mailto: URL."""
    title, link = _title(facts), _main_link(facts)
    paragraphs = [f"{title}.\n{_summary(facts)}", f"{link.text}: {link.url}"]
    for heading, lines in _lists(facts, NAMED_PER_NOTICE):
        items = [f"- {line.text}\n  {line.url}" if line.url else f"- {line.text}" for line in lines]
        paragraphs.append("\n".join([f"{heading}:", *items]))
    return {"subject": f"[Duebell] {title}", "text": "\n\n".join(paragraphs) + "\n"}


def _title(facts: AlertFacts) -> str:
    runs = "1 run" if facts.count == 1 else f"{facts.count:,} runs"
    if facts.schedules:
        runs += f" of {_subject(facts.schedules, 'schedules')}"
    endpoints, is_one = _subject(facts.endpoints, "endpoints"), len(facts.endpoints) == 1
    match facts.type:
        case "occurrence.failed":
            what = f"{runs} failed"
        case "occurrence.skipped":
            what = f"{runs} {'was' if facts.count == 1 else 'were'} skipped"
        case "schedule.disabled_invalid":
            what = f"{_subject(facts.schedules, 'schedules')} can no longer run"
        case "endpoint.down":
            what = f"endpoint {endpoints} is down" if is_one else f"{endpoints} are down"
        case "endpoint.recovered":
            what = f"endpoint {endpoints} has recovered" if is_one else f"{endpoints} have recovered"
        case "destination.failed":
            what = f"alerts are not reaching {_one_line(facts.destination or 'a destination', _LONGEST_NAME)}"
        case "test":
            what = "this is a test alert"
    return f"{_one_line(facts.project, _LONGEST_NAME)}: {what}"


def _subject(named: Sequence[tuple[str, str | None]], plural: str) -> str:
    if len(named) == 1:
        return _name(*named[0])
    return f"{len(named)}{' or more' if len(named) >= NAMED_PER_NOTICE else ''} {plural}"


def _summary(facts: AlertFacts) -> str:
    first, last = (f"{to_datetime(each):%Y-%m-%d %H:%M:%S} UTC" for each in (facts.first_at, facts.last_at))
    if facts.type == "test":
        return f"It was sent at {last}. Nothing is wrong, and alerts can reach you here."
    when = f"at {last}" if first == last else f"from {first} to {last}"
    return f"It happened {_times(facts.count)}, {when}."


def _main_link(facts: AlertFacts) -> _Line:
    if facts.type in ("test", "destination.failed"):
        return _Line("Open the dashboard", _url(facts, ""))
    if facts.type.startswith("endpoint."):
        if len(facts.endpoints) == 1:
            return _Line("Open the endpoint", _url(facts, "endpoints", facts.endpoints[0][0]))
        return _Line("See the endpoints", _url(facts, "endpoints"))
    if len(facts.schedules) == 1:
        return _Line("Open the schedule", _url(facts, "schedules", facts.schedules[0][0]))
    if facts.type == "schedule.disabled_invalid":
        return _Line("See the schedules", _url(facts, "schedules"))
    if facts.type == "occurrence.skipped":
        return _Line("See the skipped runs", _url(facts, "failures") + "?show=skipped")
    return _Line("See the failures", _url(facts, "failures"))


def _lists(facts: AlertFacts, most: int) -> list[tuple[str, list[_Line]]]:
    lists = [
        ("Why", _causes(facts)),
        ("Schedules", _links(facts, "schedules", facts.schedules, most)),
        ("Endpoints", _links(facts, "endpoints", facts.endpoints, most)),
    ]
    return [(heading, lines) for heading, lines in lists if lines]


def _causes(facts: AlertFacts) -> list[_Line]:
    commonest = sorted(facts.causes, key=lambda cause: -cause[1])[:MOST_CAUSES]
    return [_Line(f"{_one_line(words, _LONGEST_CAUSE)} ({_times(count)})") for words, count in commonest]


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _links(facts: AlertFacts, page: str, named: Sequence[tuple[str, str | None]], most: int) -> list[_Line]:
    lines = [_Line(_name(id, name), _url(facts, page, id)) for id, name in named[:most]]
    return [*lines, _Line(f"and {len(named) - most} more")] if len(named) > most else lines


def _name(id: str, name: str | None) -> str:
    return _one_line(name or "", _LONGEST_NAME) or id


def _url(facts: AlertFacts, *segments: str) -> str:
    return "/".join([facts.public_url.rstrip("/"), *(quote(each, safe="") for each in segments)])


def _one_line(text: str, longest: int) -> str:
    """So that a user's text cannot pass for another line of the alert, or another header."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text[: 2 * longest]).split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def _slack_line(line: _Line) -> dict[str, Any]:
    if line.url:
        return _slack_section({"type": "link", "url": line.url, "text": line.text})
    return _slack_section({"type": "text", "text": line.text})


def _slack_section(element: dict[str, Any]) -> dict[str, Any]:
    return {"type": "rich_text_section", "elements": [element]}
