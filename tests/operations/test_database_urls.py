"""PostgreSQL URLs as providers hand them out, and as people mistype them."""

import os
import ssl
from contextlib import closing
from pathlib import Path
from unittest import mock

import psycopg
import pytest
import trustme

from duebell.store.connections.backend import Backend
from duebell.store.errors import StoreError, Unavailable
from tests.support.waiting import eventually


def is_encrypted(url: str) -> bool:
    with closing(Backend(url)) as backend, backend.reading() as connection:
        return connection.exec_driver_sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").scalar()


@pytest.fixture
def authority_file(cluster, tmp_path):
    """Turns TLS on in the cluster for one test, and gives the certificate of its authority."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with psycopg.connect(cluster.url() + "?sslmode=disable", autocommit=True) as connection:
        folder = Path(connection.execute("SHOW data_directory").fetchone()[0])
        for name in ("server.crt", "server.key"):
            (folder / name).touch(mode=0o600)
            os.chown(folder / name, folder.stat().st_uid, -1)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(folder / "server.crt")
        certificate.private_key_pem.write_to_path(folder / "server.key")

        def switch(on: bool) -> None:
            connection.execute(f"ALTER SYSTEM SET ssl = {on}")
            connection.execute("SELECT pg_reload_conf()")
            eventually(lambda: is_encrypted(cluster.url()) == on)

        switch(True)
        yield tmp_path / "ca.pem"
        switch(False)


def test_providers_urls_connect_as_their_sslmode_says(cluster, authority_file, tmp_path):
    place = f"postgres:p%40ss%2Fw%25rd@127.0.0.1:{cluster.port}/postgres"
    encrypted = [
        f"postgres://{place}?sslmode=require",
        f" POSTGRESQL://{place}?sslmode=no-verify\r\n",
        f"postgresql+asyncpg://{place}?ssl=true",
        f"postgres://{place}?pgbouncer=true&connection_limit=1&sslmode=require&supa=base-pooler.x",
        f"postgresql://{place}?schema=public&sslmode=verify-full&sslrootcert={authority_file}",
    ]
    assert [url for url in encrypted if not is_encrypted(url)] == []
    assert not is_encrypted(f"postgres://{place}?sslmode=disable")

    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with pytest.raises(Unavailable, match="certificate verify failed"):
        is_encrypted(f"postgres://{place}?sslmode=verify-full&sslrootcert={tmp_path}/other.pem")


def test_sslrootcert_system_trusts_the_systems_authorities_and_checks_the_name(
    cluster, authority_file, monkeypatch
):
    def with_system_store(file: Path | None, host: str = "127.0.0.1", query="sslrootcert=system") -> bool:
        paths = ssl.get_default_verify_paths()._replace(cafile=file and str(file), capath=None)
        with monkeypatch.context() as patch, mock.patch.dict(os.environ):
            os.environ.pop("SSL_CERT_FILE", None)
            patch.setattr(ssl, "get_default_verify_paths", lambda: paths)
            return is_encrypted(f"postgresql://postgres@{host}:{cluster.port}/postgres?{query}")

    assert with_system_store(authority_file)
    with pytest.raises(Unavailable, match="certificate verify failed"):
        with_system_store(None)
    with pytest.raises(Unavailable, match="does not match host name"):
        with_system_store(authority_file, "localhost", "sslrootcert=system&hostaddr=127.0.0.1")
    with pytest.raises(Unavailable, match="verify-full"):
        with_system_store(authority_file, query="sslrootcert=system&sslmode=require")
    with mock.patch.dict(os.environ, PGSSLROOTCERT="system"):
        assert with_system_store(authority_file, query="")


@pytest.mark.parametrize(
    "url",
    [
        "postgres://app:my@s3cret@127.0.0.1/jobs",
        "postgres://app:my/s3cret@127.0.0.1/jobs",
        "postgres://app:12/s3cret@127.0.0.1/jobs",
        "postgres://app:%s3cret@127.0.0.1/jobs",
        "postgres://app:s3cret/jobs",
        "postgres://app:s3cret@127.0.0.1/jobs?colour=blue",
        "mysql://app:s3cret@127.0.0.1/jobs",
        "'postgres://app:s3cret@127.0.0.1/jobs'",
    ],
)
def test_a_mistyped_url_is_refused_without_quoting_its_password(url):
    with pytest.raises(StoreError, match="postgresql://USER") as refusal:
        Backend(url)

    assert "s3cret" not in str(refusal.value)
