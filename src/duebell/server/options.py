"""How a node is to run. `duebell serve` fills this from flags and variables, so it must import quickly."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Literal

Role = Literal["all", "api", "worker"]
LogFormat = Literal["text", "json"]

DATABASE_FILE = "duebell.db"
ADMIN_KEY_FILE = "admin-key"


class StartupError(Exception):
    """One line that says why the node cannot start, and what to do."""


@dataclass(frozen=True, kw_only=True)
class Options:
    host: str = "127.0.0.1"
    port: int = 8470
    public_url: str | None = None
    data_dir: Path = Path("duebell-data")
    database: str | None = field(default=None, repr=False)
    admin_key: str | None = field(default=None, repr=False)
    role: Role = "all"
    allowed_destinations: tuple[IPv4Network | IPv6Network, ...] = ()
    ca_file: Path | None = None
    proxy: str | None = field(default=None, repr=False)
    no_proxy: tuple[str, ...] = ()
    smtp_url: str | None = field(default=None, repr=False)
    mail_from: str | None = None
    encryption_keys: tuple[str, ...] = field(default=(), repr=False)
    test_clock: int | None = None
    tzdata: Path | None = None
    allow_tzdata_downgrade: bool = False
    retention_days: float | None = None  # None leaves the installation's as it is
    rate_limit: int = 20_000
    max_open_calls: int = 4000
    shutdown_grace_seconds: float | None = None  # None gives each open call its own time limit
    log_format: LogFormat = "text"

    @property
    def database_url(self) -> str:
        return self.database or f"sqlite:///{self.data_dir / DATABASE_FILE}"

    @property
    def admin_key_file(self) -> Path:
        return self.data_dir / ADMIN_KEY_FILE
