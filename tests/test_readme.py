import re

from tests.support.manual import ROOT, Reader, blocks
from tests.support.postgres import free_port
from tests.support.waiting import eventually


def test_the_quick_start_gets_a_verified_call_delivered(tmp_path):
    port, listener_port = free_port(), free_port()
    serve = re.search(r"/(duebell serve .*) \$\(ARGS\)", (ROOT / "Makefile").read_text())[1]
    variables = {"DUEBELL_PORT": str(port), "DUEBELL_URL": f"http://127.0.0.1:{port}"}
    stand_ins = {
        "source .venv/bin/activate": "true",
        "8471": str(listener_port),
        "https://app.example.com": f"http://127.0.0.1:{listener_port}",
        "duebell listen": f"duebell listen --port {listener_port}",
    }
    *_, quick_start, from_an_app = blocks("README.md")

    with Reader(tmp_path, variables, stand_ins) as reader:
        reader.run(serve)
        reader.take(quick_start)
        eventually(lambda: '"hello":"world"' in reader.log("duebell listen"))
        assert "POST /hello -> 200, signature verified" in reader.log("duebell listen")
        eventually(lambda: "succeeded" in reader.run("duebell occurrences list"))

        reader.run("export DUEBELL_API_KEY=$(cat duebell-data/admin-key)")
        reader.take(from_an_app)
        assert "Europe/London" in reader.run("duebell schedules show digest:42")


def test_the_first_job_is_the_one_that_the_test_of_dev_runs():
    assert blocks("README.md")[0] == blocks("docs/jobs.md")[0]


def test_every_link_between_pages_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())
    ]
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.name}: {link}")
    assert broken == []
    assert {page.name for page in pages[1:]} <= {
        link.removeprefix("docs/") for page, link in links if page == pages[0]
    }


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
