"""Asks an authorization server for a token, by OAuth 2.0 client credentials (RFC 6749, section 4.4)."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from time import monotonic, time
from typing import Annotated, NamedTuple
from urllib.parse import quote_plus, urlencode

import msgspec

from duebell.definition.stored_json import read_or
from duebell.delivery.exchange import Exchange
from duebell.delivery.pool import Pool
from duebell.delivery.replies import UnsentError, sent_reply, unsent_reply
from duebell.delivery.shortage import raise_if_shortage
from duebell.delivery.template import RequestTemplate
from duebell.rules.endpoints.masking import Secrets

FETCH_SECONDS = 15
UNSTATED_LIFE_SECONDS = 600
LONGEST_LIFE_SECONDS = 86_400
RENEWAL_LEAD_SECONDS = 60  # or a quarter of a short life

_FORM = "application/x-www-form-urlencoded"
_FITS_A_HEADER = re.compile(r"[!-~]+")
_MAY_WANT_ANOTHER_LOGIN = (400, 401, 403)
_CHECK_LOGIN = "check clientId and clientSecret"
# Only these standard codes are quoted in an attempt's detail. The server's own words are masked, in its body.
_ADVICE = {
    "invalid_scope": "check scope",
    "invalid_target": "check audience",
    "access_denied": "check audience, and what the client is allowed",
    "unauthorized_client": "allow this client the client_credentials grant",
    "unsupported_grant_type": "allow this client the client_credentials grant",
    "invalid_client": _CHECK_LOGIN,
    "invalid_request": "check auth against what the server asks for",
}


class OAuthClient(NamedTuple):
    """Calls with the same client can share a token."""

    auth: str
    allowed_destinations: str | None
    client_certificate: str | None  # shown to the token URL too, which may bind the token to it (RFC 8705)


@dataclass(slots=True)
class Token:
    text: str = field(repr=False)
    renew_at: float
    login: str = field(repr=False)  # the Basic credentials that got it, or "" for those in the body


class _Auth(msgspec.Struct, rename="camel"):
    token_url: str
    client_id: str
    client_secret: str
    scope: str | None = None
    audience: str | None = None


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: Annotated[float, msgspec.Meta(ge=0)] | None = None


async def fetch_token(pool: Pool, client: OAuthClient, last_login: str | None) -> Token:
    """Servers differ in how they want the client's secret, and do not say. So each way is tried."""
    auth: _Auth | None = read_or(client.auth, _Auth, None)
    if auth is None:
        raise UnsentError("token_failed", "The endpoint's auth could not be read; set it again.")
    started, logins = monotonic(), _logins(auth)
    secrets = Secrets(auth.token_url, "{}", "{}", (), client.auth, tuple(logins))
    refusals = []
    for login in sorted(logins, key=lambda each: each != last_login):
        answer = await _ask(pool, client, auth, login, started + FETCH_SECONDS)
        if answer.status and answer.status < 300:
            return _token(answer, started, login)
        if answer.status not in _MAY_WANT_ANOTHER_LOGIN:
            raise _refusal(answer, secrets)
        refusals.append(answer)
    # An answer that got past the login says more than those that did not.
    ranks = [*_ADVICE, None]
    raise _refusal(min(refusals, key=lambda each: ranks.index(_error_code(each))), secrets)


def token_failure(what: str, body: str = "", retry_after_ms: int | None = None) -> UnsentError:
    return UnsentError("token_failed", f"The token URL {what}", body, retry_after_ms)


def _logins(auth: _Auth) -> list[str]:
    """Basic as the standard has it, then the body, then Basic for servers that do not decode its parts."""
    standard = f"{quote_plus(auth.client_id)}:{quote_plus(auth.client_secret)}"
    ways = dict.fromkeys([standard, "", f"{auth.client_id}:{auth.client_secret}"])
    return [b64encode(way.encode()).decode() for way in ways]


async def _ask(pool: Pool, client: OAuthClient, auth: _Auth, login: str, deadline: float) -> Exchange:
    form = {"grant_type": "client_credentials", "scope": auth.scope, "audience": auth.audience}
    if not login:
        form |= {"client_id": auth.client_id, "client_secret": auth.client_secret}
    body = urlencode({name: value for name, value in form.items() if value}).encode()
    headers = (("Accept", "application/json"),)
    try:
        template = RequestTemplate(
            "POST", auth.token_url, headers, _FORM, client.allowed_destinations, client.client_certificate
        )
        request = template.fill({"Authorization": f"Basic {login}"} if login else {}, body, keep=False)
        connection = await pool.open(template.origin, deadline - monotonic())
    except Exception as error:
        raise_if_shortage(error)
        reply = unsent_reply(error, 0)
        raise token_failure(f"was not reached ({reply.error}). {reply.detail}") from None
    exchange = connection.exchange = Exchange()
    try:
        await exchange.run(connection.transport, request, deadline - monotonic())
    finally:
        connection.exchange = None
        pool.release(connection, exchange, may_keep=False)
    return exchange


def _token(answer: Exchange, asked_at: float, login: str) -> Token:
    try:
        grant = msgspec.json.decode(answer.body, type=_Grant, strict=False)  # some put expires_in in quotes
    except ValueError:
        grant = None
    if grant is None or not _FITS_A_HEADER.fullmatch(grant.access_token):
        # Its body is not kept, since it may hold a token in some other form.
        raise token_failure(
            f"answered {answer.status}, but not with an access_token in JSON; check tokenUrl."
        )
    life = min(grant.expires_in or UNSTATED_LIFE_SECONDS, LONGEST_LIFE_SECONDS)
    return Token(grant.access_token, asked_at + life - min(RENEWAL_LEAD_SECONDS, life / 4), login)


def _error_code(answer: Exchange) -> str | None:
    code = read_or(answer.body.decode(errors="replace"), dict, {}).get("error")
    return code if isinstance(code, str) and code in _ADVICE else None


def _refusal(answer: Exchange, secrets: Secrets) -> UnsentError:
    reply = sent_reply(answer, secrets, time(), 0)
    if reply.status is None:
        return token_failure(f"gave no answer ({reply.error}); check tokenUrl and its server.")
    if code := _error_code(answer):
        what = f"answered {reply.status} ({code}); {_ADVICE[code]}."
    else:
        advice = _CHECK_LOGIN if reply.status == 401 else "check tokenUrl and its server"
        what = f"answered {reply.status}; {advice}."
    return token_failure(what, reply.body, reply.retry_after_ms)
