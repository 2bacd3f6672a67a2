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
    event: str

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
        server.call("PUT", "/v1/calendars/works", {"closed": ["2027-02-01"]})
        server.call("PUT", "/v1/alerts/pager", {"endpoint": endpoint, "label": ["team=none"]})
        event = server.items("/v1/events", schedule="report")[0]["id"]
        ids = report["schedule"]["id"], report["occurrence"]["id"], endpoint, key["key"]["id"], project
        return cls(*ids, secrets, event)

    @property
    def lists(self) -> list[str]:
        return ["/", "/schedules", "/failures", "/endpoints", "/calendars", "/alerts", "/events", "/usage"]

    @property
    def details(self) -> list[str]:
        return [
            f"/schedules/{self.schedule}",
            f"/occurrences/{self.occurrence}",
            f"/endpoints/{self.endpoint}",
            f"/schedules/{self.schedule}/year",
            f"/events/{self.event}",
            "/calendars/works",
        ]

    @property
    def editors(self) -> list[str]:
        endpoint = f"/endpoints/{self.endpoint}"
        return [
            *(f"/schedules/{self.schedule}/{form}" for form in ("edit", "pause", "run", "backfill")),
            f"{endpoint}/edit",
            f"{endpoint}/secret",
            "/calendars/works/edit",
            "/alerts/pager/edit",
        ]

    @property
    def pages(self) -> list[str]:
        return [
            *self.lists,
            *self.details,
            *self.editors,
            "/replay-all",
            "/dismiss-all",
            "/new-calendar",
            "/new-alert",
            "/new-schedule",
            "/new-endpoint",
            "/keys",
            "/projects",
            "/projects/default",
        ]

    @property
    def changes_to_things(self) -> list[tuple[str, dict]]:
        """Forms that would each succeed, in this order, if the admin sent them."""
        schedule, endpoint = f"/schedules/{self.schedule}", f"/endpoints/{self.endpoint}"
        return [
            (f"/occurrences/{self.occurrence}", {}),
            (f"{schedule}/edit", self._definition | {"description": "edited"}),
            *(
                (schedule, {"action": each, "plannedFor": "2027-01-02T00:00:00Z"})
                for each in ("skip", "unskip")
            ),
            (f"{schedule}/run", {"data": "1"}),
            (f"{schedule}/backfill", {"from": "2026-12-31 22:00", "to": "2026-12-31 23:00", "revision": "2"}),
            (f"{schedule}/pause", {"until": "2027-02-01 00:00"}),
            *((schedule, {"action": action}) for action in ("trigger", "pause", "resume", "cancel")),
            *((endpoint, {"action": action}) for action in ("pause", "resume")),
            (f"{endpoint}/secret", {}),
            ("/calendars/works/edit", {"SAT": "on", "SUN": "on", "closed": "2027-02-01"}),
            ("/calendars/works", {}),
            ("/alerts/pager/edit", {"format": "email", "to": "ops@example.com", "label": "team=none"}),
            ("/alerts/pager", {"action": "delete"}),
        ]

    @property
    def changes(self) -> list[tuple[str, dict]]:
        return [
            *self.changes_to_things,
            ("/new-schedule", self._definition),
            ("/replay-all", {"asOf": "9" * 14}),
            ("/dismiss-all", {"asOf": "9" * 14}),
            ("/new-calendar", {"name": "another"}),
            (
                "/new-alert",
                {"name": "another", "format": "email", "to": "ops@example.com", "label": "team=none"},
            ),
            (f"/projects/{self.project}", {"limits.maxSchedules": "5"}),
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
    nouns = ("schedules", "occurrences", "endpoints", "events", "calendars", "projects")
    keys = [each | {"lastUsedAt": None} for each in server.items("/v1/keys")]
    return [keys, server.get("/v1/alert-destinations"), *(server.items(f"/v1/{noun}") for noun in nouns)]
