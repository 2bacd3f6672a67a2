"""Tells what this node lacks from what a receiver did wrong."""

import errno
import os
import socket
from contextlib import ExitStack

# More than one, since the step that failed has closed its own files by the time that they are counted.
_FILES_FOR_ONE_STEP = 3

_ADVICE = {
    errno.EMFILE: "it has run out of open files; raise its limit (ulimit -n, LimitNOFILE)",
    errno.ENFILE: "its machine has run out of open files; raise fs.file-max",
    errno.ENOMEM: "it has run out of memory",
    errno.ENOBUFS: "it has run out of memory for sockets",
}


class ShortageError(Exception):
    """This node lacks something for a call, and no request was sent. The text completes "because …"."""


def raise_if_shortage(error: Exception) -> None:
    """Call it at once for a failure to connect.

    A library that cannot open a file may blame something else: glibc says that the name is unknown, and
    OpenSSL that the certificate's issuer is. So this also tries whether files can be opened.
    """
    if isinstance(error, ShortageError):
        raise error
    number = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or (isinstance(error, socket.gaierror) and number == socket.EAI_MEMORY):
        raise ShortageError(_ADVICE[errno.ENOMEM])
    if number in _ADVICE:
        raise ShortageError(_ADVICE[number])
    require_files()


def require_files() -> None:
    try:
        with ExitStack() as files:
            for _ in range(_FILES_FOR_ONE_STEP):
                files.callback(os.close, os.open(os.devnull, os.O_RDONLY))
    except OSError as error:
        if error.errno in _ADVICE:
            raise ShortageError(_ADVICE[error.errno]) from None
