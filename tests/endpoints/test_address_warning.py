from ipaddress import ip_network

import pytest

from duebell.delivery.guard import AddressGuard
from tests.support.marks import only_sqlite


@pytest.mark.parametrize(
    ("url", "flag"),
    [
        ("http://127.0.0.2:8080/a", "127.0.0.2/32"),
        ("http://[::1]/", "::1/128"),
        ("http://[::ffff:127.0.0.2]/", "127.0.0.2/32"),
        ("http://LocalHost/", "127.0.0.1/32"),
        ("http://127.0.0.3/", None),
        ("https://example.com/127.0.0.2", None),
    ],
)
def test_a_literal_address_is_judged_without_being_dialled(url, flag):
    refusal = AddressGuard([ip_network("127.0.0.3/32")]).foreseen_refusal(url)

    assert refusal is None if flag is None else f"--allow-destination {flag}" in refusal


@only_sqlite
def test_saving_an_address_that_will_be_refused_warns(start_server):
    server = start_server(allowed_destinations=(ip_network("127.0.0.3/32"),))
    made = server.post("/v1/endpoints", {"url": "http://127.0.0.1/a", "name": "local"})
    answers = [
        made,
        server.put("by-name", cron="@daily", endpoint="local"),
        server.put("by-url", cron="@daily", url="http://127.0.0.1/b"),
        server.call("PATCH", "/v1/endpoints/local", {"url": "http://127.0.0.1/c"}),
    ]

    assert [[each["code"] for each in answer["warnings"]] for answer in answers] == [
        ["destination_refused"]
    ] * 4
    assert server.call("PATCH", "/v1/endpoints/local", {"url": "http://127.0.0.3/"})["warnings"] == []
