from tests.support.marks import only_sqlite
from tests.support.servers import START


def test_secret_values_are_sent_as_given_and_never_read_back(server, receiver):
    url = receiver.url("/services/${HOOK}?token=${TOKEN}&again=${TOKEN}")
    values = {"HOOK": "T01/B02/hush", "TOKEN": "a%2Fb+${HOOK}?="}
    created = server.post("/v1/endpoints", {"url": url, "secretValues": values})["endpoint"]
    path = f"/v1/endpoints/{created['id']}"
    server.put("first", delaySeconds=0, endpoint=created["id"])
    server.advance(START)
    server.call("PATCH", path, {"secretValues": {"HOOK": "new", "TOKEN": "newer"}})
    server.put("second", delaySeconds=0, url=url)
    server.advance(START)

    assert (created["url"], created["secretValues"]) == (url, ["HOOK", "TOKEN"])
    assert "hush" not in str(created)
    assert [call.path for call in receiver.calls] == [
        "/services/T01/B02/hush?token=a%2Fb+${HOOK}?=&again=a%2Fb+${HOOK}?=",
        "/services/new?token=newer&again=newer",
    ]


@only_sqlite
def test_a_url_that_its_values_cannot_fill_is_refused_without_quoting_them(server):
    url = "https://example.com/${A}"
    for body, pointer in [
        ({"url": url}, "/secretValues"),
        ({"url": url, "secretValues": {"a": "hush"}}, "/secretValues"),
        ({"url": "https://${A}.example.com/", "secretValues": {"A": "hush"}}, "/url"),
        ({"url": url, "secretValues": {"A": "hush", "no-name": "hush"}}, "/secretValues/no-name"),
        ({"url": url + "${A}" * 5, "secretValues": {"A": "hush" * 500}}, "/secretValues"),
        *(
            ({"url": url, "secretValues": {"A": value}}, "/secretValues/A")
            for value in ("", "hush hush", "hush#", "hush?x", "hush\r\nX: 1", "hush\N{BELL}")
        ),
    ]:
        problem = server.refusal("POST", "/v1/endpoints", body)
        assert [each["pointer"] for each in problem["errors"]] == [pointer]
        assert "hush" not in str(problem)
    assert server.items("/v1/endpoints") == []

    path = f"/v1/endpoints/{server.add_endpoint(url, secretValues={'A': 'hush'})}"
    for patch in ({"secretValues": None}, {"url": url + "${B}"}):
        assert server.refusal("PATCH", path, patch)["code"] == "invalid_request"
