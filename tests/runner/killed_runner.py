"""`duebell`, but it kills itself at a step. It takes: before|after MODULE:NAME CALLS ARGUMENTS"""

import os
import pkgutil
import signal
import sys
from itertools import count

from duebell.cli.main import run

when, step, calls, *arguments = sys.argv[1:]
module, _, path = step.partition(":")
owner_name, _, name = path.rpartition(".")
owner = pkgutil.resolve_name(f"{module}:{owner_name}")
original, counter = getattr(owner, name), count(1)


def deadly(*args, **kwargs):
    if next(counter) < int(calls):
        return original(*args, **kwargs)
    if when == "after":
        original(*args, **kwargs)
    return os.kill(os.getpid(), signal.SIGKILL)


setattr(owner, name, deadly)
sys.exit(run(arguments))
