"""A Slack incoming webhook that takes only what Slack's Block Kit reference allows, of the kinds we send."""

import json
import re

import jsonschema_rs

from tests.support.receiver import Call, Receiver

HOOK_PATH = "/services/T0000/B0000/k9XzQ4mPw7Lr2Vt8Yb5Nc1Hd"


def _object(kind: str, required: dict, **optional) -> dict:
    properties = {"type": {"const": kind}, **required, **optional}
    return {
        "type": "object",
        "properties": properties,
        "required": ["type", *required],
        "additionalProperties": False,
    }


def _elements(*kinds: dict) -> dict:
    return {"elements": {"type": "array", "minItems": 1, "items": {"oneOf": list(kinds)}}}


_WORDS = {"type": "string", "minLength": 1, "maxLength": 3000}
_STYLE = {
    "type": "object",
    "propertyNames": {"enum": ["bold", "italic", "strike", "code"]},
    "additionalProperties": {"type": "boolean"},
}
_TEXT = _object("text", {"text": _WORDS}, style=_STYLE)
_LINK = _object("link", {"url": _WORDS | {"pattern": r"^https?://\S+$"}}, text=_WORDS, style=_STYLE)
_SECTION = _object("rich_text_section", _elements(_TEXT, _LINK))
_LIST = _object("rich_text_list", _elements(_SECTION) | {"style": {"enum": ["bullet", "ordered"]}})
_BLOCKS = jsonschema_rs.validator_for(
    {"type": "array", "maxItems": 50, "items": _object("rich_text", _elements(_SECTION, _LIST))}
)
_LONGEST_TEXT = 4000  # Slack's advice; it cuts at 40,000


class Slack(Receiver):
    """`messages` are those that it took. `markup` is each <…> that Slack would make a mention or a link."""

    def __init__(self) -> None:
        super().__init__()
        self.hook_url = self.url(HOOK_PATH)
        self.messages: list[dict] = []
        self.markup: list[str] = []
        self.answer = self._post

    def _post(self, call: Call):
        if call.path != HOOK_PATH:
            return 404, {}, b"no_service"
        try:
            message = json.loads(call.body)
        except ValueError:
            message = None
        is_json = call.headers.get("content-type", "").startswith("application/json")
        if call.method != "POST" or not is_json or not isinstance(message, dict):
            return 400, {}, b"invalid_payload"
        if not message.get("text") and not message.get("blocks"):
            return 400, {}, b"no_text"
        if len(message.get("text", "")) > _LONGEST_TEXT:
            return 400, {}, b"msg_too_long"
        if not _BLOCKS.is_valid(message.get("blocks", [])):
            return 400, {}, b"invalid_blocks"
        self.markup += re.findall(r"<.*?>", message.get("text", ""))
        self.messages.append(message)
        return 200, {}, b"ok"


def shown(message: dict) -> list[tuple[str, str | None]]:
    """Each piece of text that a reader sees, and where it leads."""
    if message.get("type") in ("text", "link"):
        return [(message["text"], message.get("url"))]
    return [piece for part in message.get("blocks") or message["elements"] for piece in shown(part)]
