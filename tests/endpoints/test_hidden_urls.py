import logging

import pytest

from tests.dashboard.visitor import Visitor
from tests.support.marks import only_sqlite

TOKEN = "Zx81kQpL0aVt7YwRb3NcUe5H"


@pytest.mark.parametrize(
    ("target", "parts"),
    [
        ("", []),
        ("/api/v2/jobs/send-digests.php", []),
        ("/hooks/sendDigest/42/", []),
        ("/services/${HOOK}?token=${TOKEN}&", []),
        ("/bot${TOKEN}/sendMessage", []),
        (f"/services/T01/B02/{TOKEN}", [TOKEN]),
        ("/ping/5f0c6a1e-77aa-4c1d-9b1e-3f2a", ["5f0c6a1e-77aa-4c1d-9b1e-3f2a"]),
        ("/run/kqzjxwpvbnrt", ["kqzjxwpvbnrt"]),
        ("/run/correct-horse-battery-staple", ["correct-horse-battery-staple"]),
        ("/run/88213977", ["88213977"]),
        ("/cron/key/banana", ["key", "banana"]),
        ("/cron?k=banana&t=${T}", ["banana"]),
        ("?banana", ["banana"]),
        (f"/${{A}}?{TOKEN}=", [TOKEN]),
    ],
)
def test_only_short_words_and_placeholders_are_taken_to_be_no_secret(target, parts):
    from duebell.rules.endpoints.url_secrets import possible_secrets

    assert possible_secrets(f"https://example.com{target}") == parts


@only_sqlite
def test_a_key_that_cannot_change_a_url_sees_no_secret_in_it(server, receiver, caplog):
    caplog.set_level(logging.INFO, "duebell")
    receiver.answer = lambda call: (404, {}, f"Cannot POST {call.path}".encode())
    url = receiver.url(f"/services/{TOKEN}?token={TOKEN[::-1]}")
    plain = server.add_endpoint(receiver.url("/hooks/alerts"))
    server.call("PUT", "/v1/alerts", {"endpoint": plain})
    id = server.put("job", cron="1 * * * *", url=url, retry={"maxAttempts": 1})["schedule"]["endpoint"]
    server.advance("2027-01-01T00:05:00Z")
    server.post(f"/v1/endpoints/{id}/pause")
    run = server.history("job")[0]["id"]
    reader = server.with_key("schedules:read", "schedules:write", "endpoints:read")
    visitor = Visitor.signed_in(reader)

    shown = {each["id"]: (each["url"], each["urlHidden"]) for each in reader.items("/v1/endpoints")}
    assert shown == {id: (receiver.url(""), True), plain: (receiver.url("/hooks/alerts"), False)}
    assert server.get(f"/v1/endpoints/{id}")["endpoint"]["url"] == url
    assert [each["id"] for each in server.items("/v1/endpoints", url=url)] == [id]
    # The filter would confirm a guess.
    assert reader.refusal("GET", "/v1/endpoints", params={"url": url})["code"] == "forbidden"

    routes = ["endpoints", f"endpoints/{id}", "schedules/job", "schedules", "events", "forecast"]
    pages = ["", "endpoints", f"endpoints/{id}", "schedules", "schedules/job", "schedules/job/edit"]
    pages += ["failures", f"occurrences/{run}", "new-schedule"]
    texts = {route: str(reader.get(f"/v1/{route}")) for route in (*routes, f"occurrences/{run}/attempts")}
    texts |= {f"page {page}": visitor.open(f"/{page}").html for page in pages}
    texts |= {"metrics": server.http.get("/metrics").text, "log": caplog.text}
    texts["alert"] = receiver.calls[1].body.decode()
    assert [name for name, text in texts.items() if TOKEN in text or TOKEN[::-1] in text] == []
    assert "path is hidden" in visitor.open(f"/endpoints/{id}").text
