"""Recognises credentials, so that they stay out of a file that is meant for version control."""

import re

from duebell.files.format.likely_secrets import is_secret_name, looks_random, secret_spans
from duebell.files.importers.jobs import Credential, NotConverted, SecretValue
from duebell.files.importers.variables import UNKNOWN, Variables

# Shorter values occur in ordinary text by chance, so finding one there tells nothing.
SHORTEST_SECRET = 6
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
_NAMED_VALUE = re.compile(
    r"""(?<![\w-])(?:([\w-]+)["']?\s{0,3}[=:]|(--[\w-]+) )\s{0,3}["']?(?=([\w+/.-]{1,200}))"""
)
# With a scheme, or beginning with a host or a variable.
_URL = re.compile(r".*://.*|([\w-]+\.[\w.:-]+|\$\{?\w+\}?)[/?].*")


def holds_credential(text: str, variables: Variables) -> bool:
    """Whether `text` spells out a password or token, or the value of a variable named like one."""
    text = UNKNOWN.sub("$X", text)
    return (
        bool(_WRITTEN_CREDENTIAL.search(text))
        or _holds_token(text.replace("\\", ""))
        or any(
            len(value) >= SHORTEST_SECRET and value in text and is_secret_name(name)
            for name, value in variables.values.items()
        )
    )


def _holds_token(text: str) -> bool:
    """Ids look random too, so that counts only in a URL, after a secret's name, or in long mixed case."""
    urls = filter(_URL.fullmatch, re.findall(r"""[^\s"'`]+""", text))
    long_words = re.findall(r"[A-Za-z0-9_-]{20,}", text)
    return (
        any(url[first] != "$" for url in urls for first, _ in secret_spans(url))
        or any(
            is_secret_name(name or flag) and looks_random(value)
            for name, flag, value in _NAMED_VALUE.findall(text)
        )
        or any(word not in (word.lower(), word.upper()) and looks_random(word) for word in long_words)
    )


def variable_name(text: str) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", text.upper()).strip("_")
    return name if name[:1].isalpha() else f"SECRET_{name}"


def is_secret_header(name: str, value: str, variables: Variables) -> bool:
    return (
        is_secret_name(name)
        or holds_credential(value, variables)
        or (looks_random(UNKNOWN.sub("", value)) and name.lower() != "idempotency-key")
        or any(used in variables.stored or is_secret_name(used) for used in UNKNOWN.findall(value))
    )


def secret_header(name: str, value: str, host: str, variables: Variables) -> SecretValue:
    """The header's value with its secret as a variable. Only a scheme such as `Bearer ` stays in view."""
    scheme = found[0] if (found := _SCHEME.match(value)) else ""
    fallback = f"{host}_{'token' if scheme else name}"
    source = f"the {name} header" + (f" after '{scheme}'" if scheme else "")
    return scheme, credential_for(value.removeprefix(scheme), fallback, source, variables)


def basic_authorization(login: str, host: str, variables: Variables) -> SecretValue:
    fallback = f"{host}_login"
    return "Basic ", credential_for(login, fallback, "the login, as user:password", variables, base64=True)


def credential_for(
    value: str, fallback: str, source: str, variables: Variables, base64: bool = False
) -> Credential:
    """The input's own variable for `value` if there is one, or else a new one named after `fallback`."""
    if (whole := UNKNOWN.fullmatch(value)) and not base64:
        outside = Credential(
            variable_name(f"{variables.scope}_{whole[1]}"),
            f"${whole[1]}, which the input uses but does not set",
        )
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
