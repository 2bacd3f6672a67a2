"""Decides whether Duebell can send a request as curl or wget would, and with which settings."""

import ipaddress
import json
import math
import re
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from duebell.definition.http_fields import check_header_name, check_header_value, check_plain_url
from duebell.exact_numbers import exact_number
from duebell.files.format.data import check_data, compact_json
from duebell.files.format.likely_secrets import secret_spans
from duebell.files.importers.credentials import (
    basic_authorization,
    holds_credential,
    is_secret_header,
    secret_header,
)
from duebell.files.importers.jobs import Call, NotConverted
from duebell.files.importers.request import Request
from duebell.files.importers.urls import secret_url
from duebell.files.importers.variables import UNKNOWN, Variables
from duebell.rules.endpoints.urls import origin

_WITHOUT_BODY = ("GET", "DELETE")
_ENCODED_URL = re.compile(r"(?:[A-Za-z0-9._~:/?@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})*")
_JSON_TYPE = re.compile(r"application/([\w.-]+\+)?json\s*(;.*)?", re.I)
_FORM_FIELD = re.compile(r"[^\s=]+=")
_PRIVATE_HOST = re.compile(r"[^.]+|.*\.(local|localhost|internal|svc|lan)")


def to_call(request: Request, variables: Variables) -> Call:
    for part, text in (("method", request.method), ("body", request.body or "")):
        _refuse_unknown(part, text, variables)
        if holds_credential(text, variables):
            raise _holds_credential(part)
    if request.method not in ("POST", "PUT", "PATCH", "GET", "DELETE"):
        raise NotConverted("its method is not one of GET, POST, PUT, PATCH and DELETE")
    _refuse_unknown("host", origin(request.url), variables)
    _check_address(UNKNOWN.sub("x", request.url), request.checks_certificate)
    call = Call(secret_url(request.url, variables), limits=request.limits, fails_on=request.fails_on)
    _refuse_unknown("URL", call.url, variables)
    call.warnings = [*request.warnings, *address_warnings(call.url)]
    call.delivery["method"] = request.method
    call.lock = request.lock
    _set_body(request, call)
    _set_headers(request, call, variables)
    return call


def address_warnings(url: str) -> list[str]:
    parts = urlsplit(url)
    try:
        private = not ipaddress.ip_address(parts.hostname or "").is_global
    except ValueError:
        private = bool(_PRIVATE_HOST.fullmatch(parts.hostname or ""))
    warning = (
        "The address looks private. It is called from Duebell's server, which needs --allow-destination."
    )
    return [warning] if private else []


def _holds_credential(part: str) -> NotConverted:
    return NotConverted(
        f"its {part} holds a credential, and only a header or the URL can keep one out of the file. "
        "Send it in a header, or write this schedule yourself"
    )


def _refuse_unknown(part: str, text: str, variables: Variables) -> None:
    if used := UNKNOWN.search(text):
        if used[1] in variables.stored:
            raise NotConverted(
                f"its {part} uses the secret ${used[1]}, and only a header or a path or query can hold one"
            )
        raise NotConverted(f"its {part} uses ${used[1]}, whose value is not in the input")


def _check_address(url: str, checks_certificate: bool) -> None:
    try:
        check_plain_url(url)
    except ValueError as error:
        raise NotConverted(f"its URL cannot be used. {error}".rstrip(".")) from None
    if not _ENCODED_URL.fullmatch(url):  # curl and wget each treat the rest in their own way
        raise NotConverted("its URL must be percent-encoded: write a space as %20, and | as %7C")
    if {".", ".."} & set(urlsplit(url).path.split("/")):
        raise NotConverted("its URL has a . or .. segment, which Duebell would send unresolved")
    if not checks_certificate and url.startswith("https:"):
        raise NotConverted("it skips the certificate check, which Duebell always makes")


def _set_headers(request: Request, call: Call, variables: Variables) -> None:
    host = urlsplit(call.url).hostname or ""
    sends_json = bool(request.body) and "encoding" not in call.delivery
    for name, value in request.headers:
        _refuse_unknown("header", name, variables)
        try:
            check_header_name(name)
            check_header_value(UNKNOWN.sub("", value))
        except ValueError as error:
            shown = name if re.fullmatch(r"[\w-]{1,40}", name) else "one of its headers"
            raise NotConverted(f"{shown} cannot be sent. {str(error).partition('.')[0]}") from None
        if is_secret_header(name, value, variables):
            call.secret_headers[name] = secret_header(name, value, host, variables)
        elif (name.lower(), value) != ("content-type", "application/json") or not sends_json:
            _refuse_unknown(f"{name} header", value, variables)
            call.headers[name] = value
    if request.login is not None and not request.has_header("Authorization"):
        call.secret_headers["Authorization"] = basic_authorization(request.login, host, variables)


def _set_body(request: Request, call: Call) -> None:
    if request.method in _WITHOUT_BODY:
        if request.body:
            raise NotConverted(f"it sends a body with {request.method}, which Duebell does not")
        return
    call.delivery["body"] = "data"
    if not request.body:
        return
    content_type = next(value for name, value in request.headers if name.lower() == "content-type")
    call.data = _json_value(request.body)
    # Only a receiver that parses JSON is indifferent to spacing.
    if call.data is None or not (
        _JSON_TYPE.fullmatch(content_type) or compact_json(call.data) == request.body
    ):
        if _FORM_FIELD.match(request.body) and secret_spans(f"http://form/?{request.body}"):
            raise _holds_credential("body")
        call.data, call.delivery["encoding"] = request.body, "text"
    try:
        check_data(call.data)
    except ValueError as error:
        raise NotConverted(f"its body {error}") from None


def _json_value(body: str) -> Any:
    """None unless Duebell can send it as JSON with the same meaning."""
    try:
        value = json.loads(
            body,
            object_pairs_hook=_without_repeats,
            parse_float=_finite_number,
            parse_constant=_finite_number,
        )
        compact_json(value).encode()
    except (ValueError, RecursionError, ArithmeticError):
        return None
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) != len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def _finite_number(text: str) -> float | Decimal:
    if not math.isfinite(float(text)):
        raise ValueError("JSON has no such number")
    return exact_number(text)
