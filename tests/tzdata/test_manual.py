import re

from tests.support.api import Api
from tests.support.manual import Reader, blocks
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually
from tests.tzdata.moves import EARLIER

OCTOBER = "2026-10-01T00:00:00Z"


def reminder_once_applied(server):
    eventually(lambda: server.get("/v1/tzdata")["state"] == "applied")
    reminder = server.schedule("reminder:7")
    return reminder["tzdataVersion"], reminder["nextRunAt"]


@only_sqlite
def test_the_page_leads_from_a_new_release_to_applied_and_back(
    start_on, release, receiver, database, tmp_path
):
    old = start_on(EARLIER.old, clock=OCTOBER)
    old.put("digest:42", **EARLIER.daily(receiver))
    old.put("reminder:7", **EARLIER.once(receiver, at="2026-12-01T09:00"))
    (tmp_path / "tzdata-old").symlink_to(release(EARLIER.old))
    env = {"DUEBELL_URL": old.url, "DUEBELL_API_KEY": old.key, "DUEBELL_DATABASE": database}
    env |= {"DUEBELL_PORT": "0", "DUEBELL_TEST_CLOCK": OCTOBER}
    # Such a command filled this folder, so the test needs no network.
    fetch = "pip install --target tzdata-new --no-deps tzdata"
    seen = []

    with Reader(tmp_path, env, {fetch: f"ln -s {release(EARLIER.new)} tzdata-new"}) as reader:
        for block in blocks("docs/tzdata.md"):
            if not block.text.startswith("duebell serve"):
                reader.take(block)
                continue
            old.stop()
            reader.close()
            reader.take(block)
            reader.env["DUEBELL_URL"] = url = re.search(r"serving at (\S+)", reader.log("duebell serve"))[1]
            seen.append(reminder_once_applied(Api(url)))

    assert seen == [("2026b", "2026-12-01T16:00:00.000Z"), ("2026a", "2026-12-01T17:00:00.000Z")]
