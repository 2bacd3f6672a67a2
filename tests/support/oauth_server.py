"""An OAuth 2.0 authorization server for client credentials."""

import json
import secrets
from base64 import b64decode
from urllib.parse import parse_qsl, unquote_plus

from tests.support.receiver import Call, Receiver

CLIENT_ID, CLIENT_SECRET = "billing-jobs", "s3cr3t+with/odd=signs&100%"


class OAuthServer(Receiver):
    """`login` is how it wants the secret: "basic", "body", or "raw basic", whose parts it does not decode.

    To protect a receiver, set `receiver.answer = server.protect`.
    """

    def __init__(self, login: str = "basic", expires_in: int | str | None = 3600) -> None:
        super().__init__()
        self.login, self.expires_in = login, expires_in
        self.issued: list[str] = []
        self._revoked = 0
        self.answer = self.grant

    def auth(self, **changes) -> dict:
        """An endpoint's `auth`."""
        return {
            "tokenUrl": self.url("/token"),
            "clientId": CLIENT_ID,
            "clientSecret": CLIENT_SECRET,
        } | changes

    def revoke_all(self) -> None:
        self._revoked = len(self.issued)

    def protect(self, call) -> int:
        valid = [f"Bearer {token}" for token in self.issued[self._revoked :]]
        return 200 if call.headers.get("authorization") in valid else 401

    def grant(self, call: Call):
        form = dict(parse_qsl(call.body.decode()))
        is_form = call.headers["content-type"] == "application/x-www-form-urlencoded"
        logs_in_twice = "authorization" in call.headers and "client_secret" in form
        if call.method != "POST" or not is_form or logs_in_twice:
            return _json(400, error="invalid_request")
        if self._credentials(call, form) != [CLIENT_ID, CLIENT_SECRET]:
            return _json(401, error="invalid_client")
        if form.get("grant_type") != "client_credentials":
            return _json(400, error="unsupported_grant_type")
        if "forbidden" in form.get("scope", "").split():
            return _json(400, error="invalid_scope")
        self.issued.append(token := secrets.token_urlsafe(24))
        life = {} if self.expires_in is None else {"expires_in": self.expires_in}
        return _json(200, access_token=token, token_type="Bearer", **life)

    def _credentials(self, call: Call, form: dict) -> list:
        if self.login == "body":
            return [form.get("client_id"), form.get("client_secret")]
        parts = b64decode(call.headers.get("authorization", "").removeprefix("Basic ")).decode().split(":", 1)
        return parts if self.login == "raw basic" else [unquote_plus(part) for part in parts]


def _json(status: int, **fields):
    return status, {"Content-Type": "application/json"}, json.dumps(fields).encode()
