"""Sign-in and revocation, across nodes and behind a TLS proxy."""

import ssl

import httpx
import trustme

from tests.dashboard.visitor import Visitor
from tests.support.api import Api
from tests.support.marks import only_postgresql
from tests.support.nginx import nginx
from tests.support.waiting import eventually

# Pages come from one node, and forms go to the other.
LOCATIONS = """
location / {{
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-Proto $scheme;
    if ($request_method = POST) {{ proxy_pass {posts}; }}
    proxy_pass {pages};
}}
"""


@only_postgresql
def test_a_session_spans_nodes_behind_tls_and_ends_with_its_key(start_server, tmp_path):
    one, other = start_server(), start_server()
    made = one.post("/v1/keys", {"scopes": ["schedules:read"]})
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls.pem")

    with nginx(tmp_path, LOCATIONS.format(pages=one.url, posts=other.url), tmp_path / "tls.pem") as url:
        visitor = Visitor(url)
        visitor.http = httpx.Client(base_url=url, follow_redirects=True, trust_env=False, verify=trust)
        page = visitor.open("/").press("Sign in", key=made["secret"])
        [session] = [each for each in visitor.http.cookies.jar if "session" in each.name]
        assert (page.url.scheme, session.secure, visitor.is_signed_in()) == ("https", True, True)

        page.press("Sign out")
        visitor.http.cookies.jar.set_cookie(session)
        assert not visitor.is_signed_in()

        visitor.open("/").press("Sign in", key=made["secret"])
        at_one, at_other = (Api(node.url, made["secret"]) for node in (one, other))
        assert (visitor.is_signed_in(), at_one.get("/v1/me")) == (True, at_other.get("/v1/me"))
        other.call("DELETE", f"/v1/keys/{made['key']['id']}")

        assert not visitor.is_signed_in()
        assert at_other.refusal("GET", "/v1/me")["status"] == 401
        eventually(lambda: at_one.http.get("/v1/me").status_code == 401)
