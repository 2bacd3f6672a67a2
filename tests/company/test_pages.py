"""The pages on alerts, projects and keys, followed as written."""

from tests.support.manual import Reader
from tests.support.marks import only_sqlite


@only_sqlite
def test_the_pages_examples_work(server, slack, tmp_path):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key, "DUEBELL_ADMIN_KEY": server.key}
    hook = {"https://hooks.slack.com/services/T01/B02/x7Kp": slack.hook_url}

    with Reader(tmp_path, env, hook) as reader:
        for page in ("alerts", "projects", "security"):
            reader.follow(f"docs/{page}.md")

    assert [each for each in reader.outputs if '"code"' in each] == []
    assert len(slack.messages) == 1
    assert server.get("/v1/projects/billing")["project"]["limits"]["maxCallsPerSecond"] == 200
    assert server.items("/v1/keys", project="billing")[0]["keyPrefix"] == "invoice:"
