"""The pages for operators name only what exists."""

import re

from tests.support.manual import ROOT
from tests.support.marks import only_sqlite


def test_every_promise_names_a_test_that_exists():
    sources = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    page = (ROOT / "docs/guarantees.md").read_text()
    tables = re.findall(r"^\| promise .*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    promises = "".join(tables).splitlines()

    assert promises
    assert [each for each in promises if "`test_" not in each] == []
    assert set(re.findall(r"`(test_\w+)`", page)) - set(re.findall(r"def (test_\w+)", sources)) == set()


@only_sqlite
def test_the_operations_page_has_every_metric_and_no_other(server):
    served = set(re.findall(r"^# TYPE (duebell_\w+)", server.http.get("/metrics").text, re.MULTILINE))
    described = set(re.findall(r"\bduebell_\w+", (ROOT / "docs/operations.md").read_text()))

    assert described == {name for name in served if not name.endswith("_created")}
