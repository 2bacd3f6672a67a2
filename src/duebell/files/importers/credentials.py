"""Recognises credentials, so that they stay out of a file that is meant for version control."""

import re

from duebell.files.importers.jobs import Credential, NotConverted, SecretValue
from duebell.files.importers.variables import UNKNOWN, Variables

# Shorter values occur in ordinary text by chance, so finding one there tells nothing.
SHORTEST_SECRET = 6
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|cookie|authorization|apikey|signature"
    r"|(^|[-_])(pass|pwd?|key|auth|jwt|bearer|session|creds?|pat)($|[-_])",
    re.I,
)
_HARMLESS_NAME = re.compile(r"[-_](url|uri|host|file|path|dir|user|username)$|^idempotency-key$|^pwd$", re.I)
_SCHEME = re.compile(r"(bearer|basic|token|apikey|api-key|key|bot|ssws|splunk|geniekey) +", re.I)
_WRITTEN_CREDENTIAL = re.compile(
    r"""
      (password|passwd|_pwd|token|secret|api[-_]?key|(access|private|secret|cron|auth)[-_]key
        |\bx-[\w-]{0,30}(auth|key))
        \\?["']?\s{0,3}[=:]\s{0,3}\\?["']?(?!null|true|false)[^\s$"'`&\\\0{\[]{3}
    | --(password|token|oauth2-bearer)\s+["']?[^\s$"'`-]
    | (authorization|cookie):\s{0,3}(\w{1,12}[ =])?+[^\s$"'`\0]{3}
    | \bbearer\s+[\w.~+/=-]{6}
    | ://[^/\s:@]{0,200}:[^/\s@$][^/\s@]{0,200}@
    | \bcurl\b.{0,500}?\s(-[a-z]{0,6}u|--user)[\s=]{0,3}["']?[^\s:]{1,200}:[^\s$"'`]
    | \bcurl\b.{0,500}?\s(-b|--cookie)\s{1,3}["']?\w{1,100}=[^\s$"'`]
    | \b(mysql|mariadb).{0,500}?\s(?-i:-p)["']?[^\s$"'`]
    """,
    re.I | re.X,
)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def holds_credential(text: str, variables: Variables) -> bool:
    """Whether `text` spells out a password or token, or the value of a variable named like one."""
    return bool(_WRITTEN_CREDENTIAL.search(text)) or any(
        len(value) >= SHORTEST_SECRET and value in text and is_secret_name(name)
        for name, value in variables.values.items()
    )


def variable_name(text: str) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", text.upper()).strip("_")
    return name if name[:1].isalpha() else f"SECRET_{name}"


def is_secret_header(name: str, value: str, variables: Variables) -> bool:
    return (
        is_secret_name(name)
        or holds_credential(value, variables)
        or any(used in variables.stored or is_secret_name(used) for used in UNKNOWN.findall(value))
    )


def secret_header(name: str, value: str, host: str, variables: Variables) -> SecretValue:
    """The header's value with its secret as a variable. Only a scheme such as `Bearer ` stays in view."""
    scheme = found[0] if (found := _SCHEME.match(value)) else ""
    fallback = f"{host}_{'token' if scheme else name}"
    source = f"the {name} header" + (f" after '{scheme}'" if scheme else "")
    return scheme, _credential(value.removeprefix(scheme), fallback, source, variables, base64=False)


def basic_authorization(login: str, host: str, variables: Variables) -> SecretValue:
    fallback = f"{host}_login"
    return "Basic ", _credential(login, fallback, "the login, as user:password", variables, base64=True)


def _credential(value: str, fallback: str, source: str, variables: Variables, base64: bool) -> Credential:
    if (whole := UNKNOWN.fullmatch(value)) and not base64:
        outside = Credential(variable_name(whole[1]), f"${whole[1]}, which the input uses but does not set")
        return variables.stored.get(whole[1], outside)
    if not value:
        raise NotConverted("a credential that it sends is empty")
    if "\0" in value:
        used = [
            variables.stored[n].source if n in variables.stored else f"${n}" for n in UNKNOWN.findall(value)
        ]
        return Credential(
            fallback, f"{source}, with {' and '.join(used)} filled in", value, base64, made_up=True
        )
    for name, known in sorted(variables.values.items()):
        if known == value and not base64:
            return Credential(variable_name(name), f"the value of {name}", value)
    return Credential(fallback, source, value, base64, made_up=True)
