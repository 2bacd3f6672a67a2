"""What an importer makes of one line or object."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from duebell.files.importers.limits import Limits

# What makes a command exit with a failure, after which Kubernetes starts it again.
FailsOn = Literal["any error", "no answer", "nothing"]


class NotConverted(Exception):
    """Duebell cannot do the same thing. The message says why, and quotes no argument's value."""


@dataclass(frozen=True)
class Credential:
    """A secret that leaves the file for an environment variable."""

    variable: str
    source: str
    # None when the input only refers to it.
    value: str | None = field(default=None, repr=False)
    base64: bool = False
    # Whether the variable's name is the importer's invention.
    made_up: bool = False
    # Whether the value may also occur elsewhere without being a secret there.
    may_be_a_word: bool = False


SecretValue = tuple[str | Credential, ...]


@dataclass
class Call:
    """An HTTP request in Duebell's terms. One that `duebell runner` claims has no address."""

    address: SecretValue
    delivery: dict[str, Any] = field(default_factory=dict)
    data: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    secret_headers: dict[str, SecretValue] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    fails_on: FailsOn = "any error"
    # The file that `flock -n` held during the call.
    lock: str | None = None
    # The parts of `data` that list variables for a runner.
    environments: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        """With the same mark for every secret, so that no name made from it depends on one."""
        return "".join(part if isinstance(part, str) else "${SECRET}" for part in self.address)

    def credentials(self) -> list[Credential]:
        parts = (part for value in (self.address, *self.secret_headers.values()) for part in value)
        return [part for part in parts if isinstance(part, Credential)]


@dataclass
class Job:
    """A schedule to be. Its key begins with `stem`; `identity` tells it from others with that stem."""

    stem: str
    identity: str | None
    call: Call
    settings: dict[str, Any]
    warnings: list[str]
    # What the jobs file holds for it, if `duebell runner` runs it.
    command: dict[str, Any] | None = field(default=None, repr=False)


@dataclass
class Entry:
    """One line or object of the input, and what became of it."""

    line: int
    subject: str = ""
    outcome: str = ""
    job: Job | None = None
    warnings: list[str] = field(default_factory=list)
    # Given when the input is a folder.
    file: str = ""
    # Makes a job for a runner, with its outcome, from the reason why this is no HTTP call.
    fallback: Callable[[str], tuple[Job, str]] | None = None

    @property
    def is_left_out(self) -> bool:
        return self.outcome.startswith("not converted")

    def refuse(self, reason: object) -> None:
        """The fallback has one chance."""
        fallback, self.fallback = self.fallback, None
        self.job, self.outcome = None, f"not converted: {reason}"
        try:
            if fallback:
                self.job, self.outcome = fallback(str(reason))
        except NotConverted as second_reason:
            self.refuse(second_reason)
