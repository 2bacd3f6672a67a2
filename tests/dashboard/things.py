"""One of everything, and every address that shows or changes it."""

from typing import NamedTuple

SECRET_HEADER = "Bearer hidden-value"


class Things(NamedTuple):
    schedule: str
    occurrence: str
    endpoint: str
    key: str
    project: str
    secrets: list[str]

    @classmethod
    def build(cls, server, receiver) -> "Things":
        receiver.answer = (500, {}, b"it broke")
        hook = {"url": receiver.url(), "name": "mailer", "secretHeaders": {"Authorization": SECRET_HEADER}}
        made = server.post("/v1/endpoints", hook)
        endpoint = made["endpoint"]["id"]
        report = server.put("report", cron="@hourly", endpoint=endpoint, retry={"maxAttempts": 1})
        server.advance("2027-01-01T01:30:00Z")
        project = server.post("/v1/projects", {"name": "spare"})["project"]["id"]
        key = server.post("/v1/keys", {"project": project, "scopes": ["schedules:read"]})
        secrets = [made["secret"], key["secret"], SECRET_HEADER, server.key]
        return cls(
            report["schedule"]["id"], report["occurrence"]["id"], endpoint, key["key"]["id"], project, secrets
        )

    @property
    def lists(self) -> list[str]:
        return ["/", "/schedules", "/failures", "/endpoints"]

    @property
    def details(self) -> list[str]:
        return [
            f"/schedules/{self.schedule}",
            f"/occurrences/{self.occurrence}",
            f"/endpoints/{self.endpoint}",
        ]

    @property
    def editors(self) -> list[str]:
        endpoint = f"/endpoints/{self.endpoint}"
        return [f"/schedules/{self.schedule}/edit", f"{endpoint}/edit", f"{endpoint}/secret"]

    @property
    def pages(self) -> list[str]:
        return [
            *self.lists,
            *self.details,
            *self.editors,
            "/replay-all",
            "/new-schedule",
            "/new-endpoint",
            "/keys",
            "/projects",
        ]

    @property
    def changes_to_things(self) -> list[tuple[str, dict]]:
        """Forms that would each succeed, in this order, if the admin sent them."""
        schedule, endpoint = f"/schedules/{self.schedule}", f"/endpoints/{self.endpoint}"
        return [
            (f"/occurrences/{self.occurrence}", {}),
            (f"{schedule}/edit", self._definition | {"description": "edited"}),
            *((schedule, {"action": action}) for action in ("trigger", "pause", "resume", "cancel")),
            *((endpoint, {"action": action}) for action in ("pause", "resume")),
            (f"{endpoint}/secret", {}),
        ]

    @property
    def changes(self) -> list[tuple[str, dict]]:
        return [
            *self.changes_to_things,
            ("/new-schedule", self._definition),
            ("/replay-all", {"to": "2027-01-02T00:00:00Z"}),
            ("/new-endpoint", {"url": "http://127.0.0.1/new"}),
            ("/keys", {"project": "default", "schedules:read": "on"}),
            (f"/keys/{self.key}/revoke", {}),
            ("/projects", {"name": "another"}),
            (f"/projects/{self.project}/delete", {}),
        ]

    @property
    def _definition(self) -> dict[str, str]:
        return {"kind": "cron", "cron": "@hourly", "timeZone": "UTC", "endpoint": self.endpoint}


def everything(server) -> list:
    nouns = ("schedules", "occurrences", "endpoints", "events", "keys", "projects")
    return [server.items(f"/v1/{noun}") for noun in nouns]
