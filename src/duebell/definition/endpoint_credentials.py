"""An endpoint's OAuth client and client certificate.

Each check returns what to store, or raises ValueError with the fix. No message repeats a value.
"""

import re
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from duebell.definition.http_fields import check_url
from duebell.timing.instants import Instant, from_datetime

LONGEST_AUTH_VALUE = 2048
LONGEST_PEM = 32_768  # as given, with whatever stands around its blocks

_LONGEST_CHAIN = 16_000  # it must fit a pipe
_LONGEST_KEY = 4096  # a longer RSA key takes seconds to check
_FEWEST_RSA_BITS = 2048
_PRINTABLE_ASCII = re.compile(r"[ -~]+")
_PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----((?:(?!-----).)*)-----END \1-----", re.DOTALL)
_BLANKS = re.compile(r"\s|\\[nr]")  # a variable or a JSON file often holds line breaks as \n


class CertificateSummary(NamedTuple):
    subject: str
    expires_at: Instant


def check_token_url(text: str) -> str:
    if "${" in text:
        raise ValueError("Write the token URL in full, with no ${NAME}.")
    if re.match(r"\s*\w+://[^/?]*@", text):
        raise ValueError("Remove the credentials from the URL, and give them as clientId and clientSecret.")
    return check_url(text)


def check_auth_value(text: str) -> str:
    """A client's id or secret, or an audience."""
    if len(text) > LONGEST_AUTH_VALUE:
        raise ValueError(f"This is too long. Keep it within {LONGEST_AUTH_VALUE:,} characters.")
    text = text.removeprefix("\ufeff").strip()
    if not _PRINTABLE_ASCII.fullmatch(text):
        raise ValueError("Fill this in, with printable ASCII on one line.")
    return text


def check_scope(text: str) -> str:
    return check_auth_value(" ".join(text.split()))


def check_certificate(text: str) -> str:
    """The certificate and its chain. All else is dropped, so a key in the same file is never shown."""
    chain = "".join(_pem(label, body) for label, body in _blocks(text) if label == "CERTIFICATE")
    if not chain:
        raise ValueError(
            "Give the certificate's text in PEM form, from -----BEGIN CERTIFICATE----- to its END."
        )
    if len(chain) > _LONGEST_CHAIN:
        raise ValueError("The chain is too long. Give only the client's certificate and its intermediates.")
    try:
        certificates = x509.load_pem_x509_certificates(chain.encode())
        keys = [each.public_key() for each in certificates]
        certificate_summary(chain)
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        raise ValueError("The certificate is damaged. Copy the whole of its PEM file again.") from None
    if any(isinstance(key, rsa.RSAPublicKey) and key.key_size < _FEWEST_RSA_BITS for key in keys):
        raise ValueError(f"TLS refuses RSA keys under {_FEWEST_RSA_BITS} bits. Get a new certificate.")
    return chain


def check_private_key(text: str) -> str:
    keys = [(label, body) for label, body in _blocks(text) if label.endswith("PRIVATE KEY")]
    if len(keys) != 1:
        raise ValueError("Give one key's text in PEM form, from -----BEGIN PRIVATE KEY----- to its END.")
    label, body = keys[0]
    if label.startswith("ENCRYPTED") or "Proc-Type:" in body:
        raise ValueError("The key is encrypted. Remove its passphrase: openssl pkey -in KEY -out PLAIN_KEY.")
    key = _pem(label, body)
    if len(key) > _LONGEST_KEY:
        raise ValueError("The key is too large. Use RSA of up to 4096 bits, or an elliptic curve.")
    try:
        load_pem_private_key(key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ValueError(
            "The key is damaged, or is not a TLS key. Copy the whole of its PEM file again."
        ) from None
    return key


def check_key_matches(certificate: str, private_key: str) -> None:
    """For texts that have passed their own checks."""
    key = load_pem_private_key(private_key.encode(), None, unsafe_skip_rsa_key_validation=True).public_key()
    keys = [each.public_key() for each in x509.load_pem_x509_certificates(certificate.encode())]
    if key not in keys:
        raise ValueError("The private key is not this certificate's. Give the key that it was issued for.")
    if key != keys[0]:
        raise ValueError("Put the client's own certificate first, and its intermediates after it.")


def certificate_summary(certificate: str) -> CertificateSummary:
    """For a text that has passed its check."""
    first = x509.load_pem_x509_certificate(certificate.encode())
    return CertificateSummary(first.subject.rfc4514_string(), from_datetime(first.not_valid_after_utc))


def _blocks(text: str) -> list[tuple[str, str]]:
    if len(text) > LONGEST_PEM:
        raise ValueError(f"This is too long. Keep it within {LONGEST_PEM:,} characters.")
    return _PEM_BLOCK.findall(text)


def _pem(label: str, body: str) -> str:
    lines = re.findall(".{1,64}", _BLANKS.sub("", body))
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"])
