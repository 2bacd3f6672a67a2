import json
import re
import subprocess
import sys

from tests.support.manual import ROOT
from tests.support.marks import only_sqlite


@only_sqlite
def test_the_images_health_check_passes_only_while_the_server_is_up(server):
    program, *arguments = json.loads(re.search(r"\\\n +CMD (.*)", (ROOT / "Dockerfile").read_text())[1])
    env = {"DUEBELL_PORT": server.url.rpartition(":")[2]}

    def check():
        return subprocess.run([sys.executable, *arguments], env=env, capture_output=True).returncode

    assert (program, check()) == ("python", 0)
    server.stop()
    assert check() == 1
