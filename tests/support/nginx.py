"""nginx with its default limits, in front of a test's server."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.process import accepts_connections
from tests.support.postgres import free_port
from tests.support.waiting import eventually

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port}{ssl};
        {locations}
    }}
}}
"""


@contextmanager
def nginx(folder: Path, locations: str, certificate: Path | None = None) -> Iterator[str]:
    """Gives its origin. With a PEM file that holds a certificate and its key, it speaks TLS."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("nginx is not installed")
    port, settings = free_port(), folder / "nginx.conf"
    ssl = f" ssl; ssl_certificate {certificate}; ssl_certificate_key {certificate}" if certificate else ""
    settings.write_text(CONFIGURATION.format(port=port, ssl=ssl, locations=locations))
    with subprocess.Popen([program, "-p", folder, "-c", settings, "-e", "stderr"]) as process:
        try:
            eventually(lambda: accepts_connections(port))
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{port}"
        finally:
            process.kill()
