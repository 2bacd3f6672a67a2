"""The operator's mail server, as --smtp-url and --mail-from name it."""

from dataclasses import dataclass, field
from email.utils import parseaddr
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from duebell.definition.mail_addresses import check_mail_address

_PORTS = {"smtp": 587, "smtps": 465}
_OPT_OUT = "starttls=off"
_BAD_URL = (
    "Write --smtp-url as smtp://[USER:PASSWORD@]HOST[:PORT], or with smtps://, and percent-encode / ? and # "
    f"in the login. The only option is ?{_OPT_OUT}, for smtp://."
)


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    is_tls: bool
    start_tls: bool | None  # None: if the server offers it
    user: str | None
    password: str = field(repr=False)
    sender_name: str
    sender: str


def read_mail_server(smtp_url: str | None, mail_from: str | None) -> MailServer | None:
    """Raises ValueError for a bad flag, and never quotes the URL."""
    if not smtp_url or not smtp_url.strip():
        return None
    try:
        parts = urlsplit(smtp_url.strip())
        port = parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):
        raise ValueError(_BAD_URL) from None
    is_tls, option = parts.scheme == "smtps", parts.query.lower()
    has_bad_option = option and (is_tls or option != _OPT_OUT)
    if not parts.hostname or parts.path.strip("/") or parts.fragment or has_bad_option:
        raise ValueError(_BAD_URL)
    start_tls = False if is_tls or option else None if _is_loopback(parts.hostname) else True
    user = unquote(parts.username) if parts.username else None
    password = unquote(parts.password or "")
    return MailServer(parts.hostname, port, is_tls, start_tls, user, password, *_sender(mail_from or ""))


def _sender(mail_from: str) -> tuple[str, str]:
    name, address = parseaddr(" ".join(mail_from.split()))
    try:
        return name, check_mail_address(address)
    except ValueError:
        raise ValueError(
            "With --smtp-url, set --mail-from to the sender, as in 'Duebell <duebell@example.com>'."
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
