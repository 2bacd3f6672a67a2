"""The HTTP API as tests use it: plain requests, and shorthands that insist on success."""

import httpx

ADMIN_KEY = "test-admin-key"
ALL_SCOPES = ("schedules:read", "schedules:write", "endpoints:read", "endpoints:write", "endpoints:claim")


class Api:
    def __init__(self, url: str, key: str = ADMIN_KEY) -> None:
        self.url = url
        self.key = key
        headers = {"Authorization": f"Bearer {key}"}
        # Without `verify`, each client would spend 20 ms loading certificates that plain HTTP never uses.
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)

    def call(self, method: str, path: str, body=None, **options):
        response = self.http.request(method, path, json=body, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()

    def get(self, path: str, **query):
        return self.call("GET", path, params=query or None)

    def post(self, path: str, body=None):
        return self.call("POST", path, body)

    def refusal(self, method: str, path: str, body=None, **options):
        """The problem document of a request that must fail."""
        response = self.http.request(method, path, json=body, **options)
        assert response.is_error, response.text
        assert response.headers["content-type"] == "application/problem+json"
        assert response.json()["status"] == response.status_code
        return response.json()

    def items(self, path: str, **filters) -> list:
        found, query = [], {"limit": 1000, **filters}
        while True:
            page = self.get(path, **query)
            found += page["items"]
            if not page["nextCursor"]:
                return found
            query["cursor"] = page["nextCursor"]

    def add_endpoint(self, url: str, **fields) -> str:
        return self.post("/v1/endpoints", {"url": url, **fields})["endpoint"]["id"]

    def put(self, ref: str, **definition):
        return self.call("PUT", f"/v1/schedules/{ref}", definition)

    def put_many(self, definitions: dict[str, dict]) -> list:
        operations = [{"op": "put", "ref": key, "schedule": each} for key, each in definitions.items()]
        results = []
        for start in range(0, len(operations), 1000):
            results += self.post("/v1/batch", {"operations": operations[start : start + 1000]})["results"]
        assert [each["problem"] for each in results if "problem" in each] == []
        return results

    def control(self, ref: str, action: str):
        return self.post(f"/v1/schedules/{ref}/{action}")

    def schedule(self, ref: str):
        return self.get(f"/v1/schedules/{ref}")["schedule"]

    def history(self, ref: str) -> list:
        """A schedule's occurrences, oldest first."""
        return self.items("/v1/occurrences", schedule=ref)[::-1]

    def states(self, ref: str) -> list[str]:
        """Oldest first, as `state` or `state:reason`."""
        return [":".join(filter(None, (each["state"], each["reason"]))) for each in self.history(ref)]

    def attempts(self, occurrence_id: str) -> list:
        return self.get(f"/v1/occurrences/{occurrence_id}/attempts")["items"]

    def advance(self, instant: str, **options) -> None:
        self.post("/v1/clock", {"advanceTo": instant, **options})

    def with_key(self, *scopes: str, project: str = "default", **fields) -> "Api":
        answer = self.post("/v1/keys", {"project": project, "scopes": scopes or ALL_SCOPES, **fields})
        return Api(self.url, answer["secret"])

    def new_project(self, name: str, **settings) -> "Api":
        """Gives a key of it, with every scope."""
        self.post("/v1/projects", {"name": name})
        self.set_project(name, **settings)
        return self.with_key(project=name)

    def set_project(self, ref: str, **settings) -> None:
        self.call("PATCH", f"/v1/projects/{ref}", settings)
