"""TLS contexts that show an endpoint's client certificate."""

import asyncio
import os
import ssl
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from duebell.definition.stored_json import read_texts
from duebell.delivery.dialling import new_tls_context
from duebell.delivery.replies import UnsentError

# Each holds its own copy of the system's authorities.
_KEPT_CONTEXTS = 256


class ClientCertificates:
    """A context is slow to make, so it is made once, and off the event loop."""

    def __init__(self, ca_file: Path | None) -> None:
        self._ca_file = ca_file
        self._contexts: OrderedDict[str, asyncio.Future[ssl.SSLContext]] = OrderedDict()  # last used last

    async def tls_context(self, stored: str) -> ssl.SSLContext:
        if (context := self._contexts.get(stored)) is None:
            context = self._contexts[stored] = asyncio.ensure_future(asyncio.to_thread(self._load, stored))
            context.add_done_callback(partial(self._forget_if_failed, stored))
            if len(self._contexts) > _KEPT_CONTEXTS:
                self._contexts.popitem(last=False)
        self._contexts.move_to_end(stored)
        return await asyncio.shield(context)

    def _forget_if_failed(self, stored: str, context: asyncio.Future[ssl.SSLContext]) -> None:
        if context.cancelled() or context.exception():
            self._contexts.pop(stored, None)

    def _load(self, stored: str) -> ssl.SSLContext:
        try:
            context = new_tls_context(self._ca_file, "http/1.1")
        except ValueError:
            raise UnsentError(
                "tls_failed", "The server's --ca-file can no longer be read; restore it."
            ) from None
        texts = read_texts(stored)
        try:
            with _piped(texts["certificate"]) as certificate, _piped(texts["privateKey"]) as key:
                context.load_cert_chain(certificate, key, password="")  # or OpenSSL may ask on the terminal
        except (KeyError, ssl.SSLError) as error:
            reason = (getattr(error, "reason", None) or "unreadable").lower().replace("_", " ")
            raise UnsentError(
                "client_certificate_invalid",
                f"The endpoint's clientCertificate could not be loaded ({reason}); replace it.",
            ) from None
        return context


@contextmanager
def _piped(text: str) -> Iterator[str]:
    """A path that gives the text once. OpenSSL takes only paths, and a pipe keeps the key off every disk."""
    reader, writer = os.pipe()
    try:
        try:
            os.set_blocking(writer, False)  # the limits on a certificate and key make them fit
            os.write(writer, text.encode())
        finally:
            os.close(writer)
        yield f"/dev/fd/{reader}"
    finally:
        os.close(reader)
