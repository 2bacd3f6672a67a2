"""Waiting for what another thread or process does."""

import time


def eventually(check, seconds: float = 30):
    """The first true value that `check` gives."""
    started = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still {value!r} after {seconds} s"
        time.sleep(min(0.01 + waited / 8, 0.2))  # a long wait must not keep a core busy with checks
    return value
