"""The SDK as a user gets it: packed from a clean copy, and installed in the Express example."""

import fcntl
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.manual import ROOT
from tests.support.relay import Relay
from tests.support.servers import clean_environment
from tests.typescript.commands import run

_BUILT = shutil.ignore_patterns("node_modules", "dist", "*.tgz", "package-lock.json")
_PRELUDE = """
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { DoNotRetry, Duebell, DuebellError, longJob, LosslessNumber, readCall, VerificationError, verify }
  from "duebell";
const given = JSON.parse(process.argv[1]);
const duebell = new Duebell();
async function all(list) {
  const items = [];
  for await (const each of list) items.push(each);
  return items;
}
"""


@pytest.fixture(scope="session")
def clone(tmp_path_factory) -> Path:
    """Built once, by whichever of xdist's workers comes first."""
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("Node.js and npm are not installed")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "typescript"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            for part in ("sdks/typescript", "examples/express"):
                shutil.copytree(ROOT / part, folder / part, ignore=_BUILT, dirs_exist_ok=True)
            app = folder / "examples/express"
            run("npm", "pack", "../../sdks/typescript", cwd=app)
            run("npm", "install", "--no-save", "--prefer-offline", "--no-audit", *app.glob("*.tgz"), cwd=app)
            (folder / ".venv").symlink_to(sys.prefix)
            (folder / "ready").touch()
    return folder


@pytest.fixture(scope="session")
def app(clone) -> Path:
    return clone / "examples/express"


@pytest.fixture
def database(tmp_path):
    """The SDK sees no difference between the databases."""
    return f"sqlite:///{tmp_path}/data/duebell.db"


@pytest.fixture
def environment(server) -> dict[str, str]:
    return clean_environment(DUEBELL_URL=server.url, DUEBELL_API_KEY=server.key)


@pytest.fixture
def node(app, environment):
    """Runs JavaScript that has the SDK's names, `assert`, and the keyword arguments as `given`."""

    def evaluate(script: str, **given):
        module = _PRELUDE + script
        return run("node", "--input-type=module", "-e", module, json.dumps(given), cwd=app, env=environment)

    return evaluate


@pytest.fixture
def relay(server):
    with Relay(server) as relay:
        yield relay
