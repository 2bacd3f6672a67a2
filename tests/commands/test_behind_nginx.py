import re

import httpx

from tests.support.manual import blocks
from tests.support.nginx import nginx


def manuals_block(server):
    [block] = [each.text for each in blocks("docs/dashboard.md") if each.language == "nginx"]
    return block.replace("http://127.0.0.1:8470", server.url)


def test_a_large_file_applies_through_the_manuals_block_without_its_size_limit(cli, server, file, tmp_path):
    path = file(*({"key": f"k{number}", "cron": "@daily", "data": "x" * 1024} for number in range(1000)))

    with nginx(tmp_path, re.sub("client_max_body_size .*;", "", manuals_block(server))) as origin:
        cli("apply", path, "--yes", "--url", f"{origin}/duebell")

    assert len(server.items("/v1/schedules")) == 1000


def test_the_manuals_block_lets_the_largest_batch_through(server, tmp_path):
    largest = b'{"operations": []}'.ljust(16 * 1024 * 1024)

    with nginx(tmp_path, manuals_block(server)) as origin:
        headers = {"Authorization": f"Bearer {server.key}"}
        answer = httpx.post(f"{origin}/duebell/v1/batch", content=largest, headers=headers, trust_env=False)

    assert (answer.status_code, answer.text) == (200, '{"results":[]}')


def test_a_proxys_lower_limit_is_named_as_the_cause(cli, server, file, tmp_path):
    path = file({"key": "a", "cron": "@daily", "data": "x" * 2000})

    with nginx(tmp_path, f"location / {{ proxy_pass {server.url}; client_max_body_size 1k; }}") as origin:
        assert "Raise its limit" in cli("apply", path, "--yes", "--url", origin, code=1).err
