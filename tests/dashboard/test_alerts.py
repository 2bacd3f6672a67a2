"""Alert destinations, and an endpoint's OAuth client and certificate."""

import trustme

from tests.support.marks import only_sqlite
from tests.support.oauth_server import OAuthServer

pytestmark = only_sqlite


def test_a_destination_is_made_tested_and_shown_while_it_is_broken(server, visitor, receiver, endpoint):
    server.put("job", cron="@daily", endpoint=endpoint)
    form, hook = visitor.open("/alerts").follow("New destination"), receiver.url("/services/hidden-path")
    refused = form.press("Create destination", name="on call", format="slack", url=hook)
    assert set(refused.errors) == {"name", "url"}
    page = form.press("Create destination", name="on-call", format="slack", url=hook, to="ignored")
    assert "Nothing sent yet" in page.text
    assert (
        "Another destination"
        in form.press("Create destination", name="on-call", to="a@example.com").errors["name"]
    )

    receiver.answer = (404, {}, b"no_service")
    tested = page.press("Send a test")
    assert "Not delivered" in tested.text
    assert "No alerts on-call The last alert to this destination was not delivered." in visitor.open("/").text

    assert "Alert to on-call" in visitor.open("/").text

    receiver.answer = 200
    editor = tested.follow("Edit")
    mended = editor.press("Save changes", label="team = mail").press("Send a test")
    assert "Only of schedules with team=mail" in mended.text
    assert "Delivered" in mended.text
    assert "No alerts" not in visitor.open("/").text
    assert {call.path for call in receiver.calls} == {"/services/hidden-path"}
    assert not any("hidden-path" in each.html for each in (refused, tested, editor, visitor.open("/events")))
    assert "Alerts go nowhere" in mended.press("Delete").text


def test_an_oauth_client_is_kept_through_edits_and_its_secret_never_shows(server, visitor, receiver):
    with OAuthServer() as tokens:
        receiver.answer = tokens.protect
        auth = {f"auth.{name}": value for name, value in tokens.auth().items()}
        form = visitor.open("/new-endpoint")
        refused = form.press("Create endpoint", auth | {"auth.clientId": ""}, url=receiver.url())
        assert set(refused.errors) == {"auth.clientId", "auth.clientSecret"}
        form.press("Create endpoint", auth, url=receiver.url(), name="mailer")
        stale = visitor.open("/endpoints/mailer/edit")
        page = stale.press("Save changes", {"auth.audience": "mail"})
        server.put("job", delaySeconds=60, endpoint="mailer")
        server.advance("2027-01-01T00:01:00Z")

    assert server.states("job") == ["succeeded"]
    assert f"gets its token from {auth['auth.tokenUrl']}" in page.text
    assert not any(
        auth["auth.clientSecret"] in each.text + str(each.forms) for each in (refused, stale, page)
    )
    assert "Audience mail" in stale.press("Save changes", {"auth.scope": "send"}).text  # a conflict
    page.follow("Edit").press("Save changes", dict.fromkeys([*auth, "auth.audience"], ""))
    assert server.get("/v1/endpoints/mailer")["endpoint"]["auth"] is None


def test_a_client_certificate_is_added_kept_and_removed(server, visitor, endpoint):
    issued = trustme.CA().issue_cert("duebell.example", common_name="duebell")
    certificate, key = (each.bytes().decode() for each in (issued.cert_chain_pems[0], issued.private_key_pem))
    typed = {
        "clientCertificate.certificate": certificate.replace("\n", "\r\n"),
        "clientCertificate.privateKey": key,
    }

    page = visitor.open("/endpoints/mailer/edit").press("Save changes", typed)
    editor = page.follow("Edit").press("Save changes", description="kept").follow("Edit")

    assert "CN=duebell" in page.text
    assert "CN=duebell" in editor.text
    assert key.splitlines()[1] not in page.html + editor.html
    editor.press("Save changes", {"remove:clientCertificate": "on"})
    assert server.get("/v1/endpoints/mailer")["endpoint"]["clientCertificate"] is None
