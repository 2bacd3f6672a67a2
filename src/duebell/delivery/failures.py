"""Error codes and explanations for calls that got no status.

aiohttp's own messages quote URLs and header values, so none of them is passed on.
"""

import os
import ssl

import aiohttp
from aiohttp.http_exceptions import LineTooLong

from duebell.delivery.guard import DestinationRefusedError


def explain_unsent(error: Exception) -> tuple[str, str]:
    """The code and detail for a request that never got out."""
    match error:
        case TimeoutError():
            return "connect_timeout", (
                "No connection was made in time; check the host's DNS, its firewall and its TLS set-up."
            )
        case aiohttp.ClientConnectorDNSError():
            return "dns_failed", "The host name could not be resolved; check its spelling and DNS records."
        case aiohttp.ClientConnectorCertificateError(certificate_error=ssl.SSLCertVerificationError() as why):
            return "certificate_untrusted", (
                f"The certificate was not accepted ({why.verify_message.rstrip('.')}); "
                "replace it, or name a private authority with --ca-file."
            )
        case aiohttp.ClientSSLError():
            return "tls_failed", "The TLS handshake failed; check that this port serves HTTPS with TLS 1.2+."
        case aiohttp.ClientConnectorError(os_error=DestinationRefusedError() as refusal):
            return "destination_refused", str(refusal)
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return "connection_refused", (
                "The connection was refused; check that the receiver is running on this host and port."
            )
        case OSError() | aiohttp.ClientConnectionError():
            number = getattr(error, "errno", None)
            cause = f" ({os.strerror(number)})" if number else ""
            return (
                "connect_failed",
                f"No connection could be made{cause}; check the receiver and its network.",
            )
        case _:
            return "request_invalid", (
                f"The request could not be built ({type(error).__name__}); "
                "check the endpoint's URL and headers."
            )


def explain_unanswered(error: Exception) -> tuple[str, str]:
    """The code and detail for a request that went out and got no status."""
    match error:
        case TimeoutError():
            return "response_timeout", "No status came in time; answer sooner, or raise maxDurationSeconds."
        case aiohttp.ClientResponseError() if _is_about_header_size(error):
            return "headers_too_large", "The response's headers were too long or too many; send fewer."
        case aiohttp.ClientResponseError():
            return "response_invalid", "The answer was not valid HTTP; check the URL's scheme and port."
        case _:
            return "connection_reset", (
                "The connection was closed before a status came; look for a crash or a proxy's timeout."
            )


def _is_about_header_size(error: aiohttp.ClientResponseError) -> bool:
    cause: BaseException = error
    while cause.__cause__:
        cause = cause.__cause__
    return isinstance(cause, LineTooLong) or error.message.startswith("Too many headers")
