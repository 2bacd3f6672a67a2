"""Each change to one schedule, as a step inside a transaction: alone, in a batch, or in a bulk action."""

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from duebell.definition.models import body_of
from duebell.definition.patching import patched
from duebell.definition.reading import Definition
from duebell.definition.text import NAME_RULE, is_name
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.urls import normal_url, value_names
from duebell.rules.events import changes_between
from duebell.rules.refusals import Refusal, invalid
from duebell.rules.schedules import controls, definitions, skips
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.history import definition_of, note_stop
from duebell.rules.schedules.once_per_day import edit_warning
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.rules.schedules.sweeps import refuse_if_being_cancelled
from duebell.rules.schedules.upcoming import upcoming_runs
from duebell.service.answers import views
from duebell.service.answers.documents import (
    CancelAnswer,
    CreateAnswer,
    InFlightAnswer,
    PutAnswer,
    ScheduleAnswer,
    WarningDocument,
)
from duebell.service.answers.occurrences import occurrence_view, schedule_answer
from duebell.service.endpoints.audit import record_endpoint
from duebell.service.endpoints.endpoints import new_endpoint
from duebell.service.endpoints.lookup import find_for_change
from duebell.service.endpoints.warnings import address_warnings
from duebell.service.requests.caller import Caller, not_found
from duebell.service.requests.json_values import decode_json, encode_json
from duebell.service.requests.quotas import count_new_endpoint, require_room_for_schedule
from duebell.service.requests.validation import parse
from duebell.service.schedules.inputs import ScheduleInput, SchedulePatch
from duebell.service.schedules.warnings import definition_warnings
from duebell.store.listings.endpoints import oldest_endpoints_at
from duebell.store.queries.agendas import is_id
from duebell.store.transaction import Transaction
from duebell.timing.advice import timing_warnings
from duebell.timing.instants import Instant

Result = Literal["created", "replaced", "unchanged"]


@dataclass(slots=True)
class ScheduleChanges:
    transaction: Transaction
    caller: Caller
    with_definition: bool = True
    dry_run: bool = False  # the transaction is one from `Caller.rehearse`
    upcoming: int = 0  # how many next runs a create, put or patch answers with
    file: str | None = None  # the schedules file that asks, which owns its pause and undoes no other
    endpoints: dict[str, Endpoint] = field(default_factory=dict)  # those found so far, by name or id

    def create(self, request: ScheduleInput) -> CreateAnswer:
        definition = self._read(request)
        if not self.caller.sees(request.key):
            raise Refusal(
                "forbidden",
                f"This key makes only schedules whose key begins with {self.caller.key.key_prefix}.",
            )
        self._refuse_used(request.key)
        return self._define(None, request.key, request, definition)[0]

    def put(self, ref: str, request: ScheduleInput, if_match: str | None = None) -> PutAnswer:
        if not is_name(ref):
            raise invalid("/ref", f"This is not a valid key. {NAME_RULE}")
        definition = self._read(request)
        agenda = self.find(ref)
        if agenda is None and (is_id(ref) or not self.caller.sees(ref)):
            raise not_found("schedule")
        key = agenda.schedule.key if agenda else ref
        if request.key not in (None, key):
            raise invalid("/key", "A schedule's key cannot change. Leave this out, or make a new schedule.")
        _check_match(agenda, if_match)
        answer, result = self._define(agenda, key, request, definition)
        return {**answer, "result": result, "inFlight": views.in_flight(agenda) if agenda else []}

    def put_new(self, key: str, request: ScheduleInput, if_match: str | None = None) -> PutAnswer:
        self._refuse_used(key)
        return self.put(key, request, if_match)

    def patch(self, ref: str, patch: SchedulePatch, if_match: str | None = None) -> PutAnswer:
        agenda = self.existing(ref, if_match)
        if damaged := agenda.damaged_part:
            raise Refusal(
                "state_conflict",
                f"Its stored {damaged} cannot be read, and so cannot be kept. Replace it whole.",
            )
        stored = decode_json(encode_json(definition_of(agenda.schedule)))
        return self.put(ref, parse(ScheduleInput, patched(stored, body_of(patch))))

    def pause(self, ref: str, if_match: str | None = None, until: Instant | None = None) -> ScheduleAnswer:
        agenda = self.existing(ref, if_match)
        controls.pause(agenda, self.transaction.context, self.file, until)
        return self.answer(agenda)

    def resume(self, ref: str, if_match: str | None = None) -> ScheduleAnswer:
        agenda = self.runnable(ref, if_match)
        if self.file and agenda.schedule.status != "active" and agenda.schedule.paused_by_file != self.file:
            raise Refusal("revision_mismatch", "Someone else has stopped it. Leave out file to resume it.")
        controls.resume(agenda, self.transaction.context)
        return self.answer(agenda)

    def cancel(self, ref: str, if_match: str | None = None) -> CancelAnswer:
        agenda = self.existing(ref, if_match)
        controls.cancel(agenda, self.transaction.context)
        return {**self.answer(agenda), "inFlight": views.in_flight(agenda)}

    def skip(self, ref: str, if_match: str | None, planned_for: Instant | None) -> ScheduleAnswer:
        agenda = self.existing(ref, if_match)
        skips.skip(agenda, planned_for, self.transaction.context)
        return self.answer(agenda)

    def unskip(self, ref: str, if_match: str | None, planned_for: Instant | None) -> ScheduleAnswer:
        agenda = self.existing(ref, if_match)
        skips.unskip(agenda, planned_for, self.transaction.context)
        return self.answer(agenda)

    def trigger(
        self, ref: str, if_match: str | None, planned_for: Instant | None, data: str | None
    ) -> ScheduleAnswer:
        agenda = self.runnable(ref, if_match)
        if data is not None and agenda.settings.is_alert:  # or a key could send any mail through the operator
            raise invalid("/data", "An alert says only what Duebell wrote. Remove this.")
        if data is not None and agenda.settings.encoding == "text" and not data.startswith('"'):
            raise invalid("/data", "This schedule sends text, so this must be a string.")
        occurrence = controls.trigger(agenda, self.transaction.context, planned_for, data)
        shown = occurrence_view(self.transaction, occurrence)
        return {"schedule": views.schedule_view(agenda), "occurrence": shown}

    def delete(self, ref: str, if_match: str | None = None) -> InFlightAnswer:
        agenda = self.existing(ref, if_match)
        delete_schedule(self.transaction, agenda)
        return {"inFlight": views.in_flight(agenda)}

    def existing(self, ref: str, if_match: str | None = None) -> Agenda:
        agenda = self.find(ref) if is_name(ref) else None
        if agenda is None:
            raise not_found("schedule")
        _check_match(agenda, if_match)
        return agenda

    def runnable(self, ref: str, if_match: str | None = None) -> Agenda:
        agenda = self.existing(ref, if_match)
        if self.transaction.endpoint(self.caller.project_id, agenda.schedule.endpoint_id) is None:
            raise Refusal(
                "state_conflict", "Its endpoint has been deleted. Replace it, naming another endpoint."
            )
        if agenda.schedule.finished_at is not None:
            require_room_for_schedule(self.transaction, self.caller.project_id)
        return agenda

    def _refuse_used(self, key: str | None) -> None:
        if key and is_name(key) and self.find(key):
            raise Refusal(
                "state_conflict",
                f"A schedule with the key {key} exists. Replace it with PUT /v1/schedules/KEY.",
            )

    def _read(self, request: ScheduleInput) -> Definition:
        is_pulled = False
        if request.endpoint:
            with suppress(Refusal):  # the definition's own faults are named first
                is_pulled = self._endpoint(request.endpoint).is_pull
        return request.definition(self.transaction.context.now, self.transaction.context.tzdata, is_pulled)

    def _endpoint(self, ref: str) -> Endpoint:
        if ref not in self.endpoints:
            self.endpoints[ref] = find_for_change(self.transaction, self.caller, ref)
        return self.endpoints[ref]

    def answer(self, agenda: Agenda) -> ScheduleAnswer:
        return schedule_answer(self.transaction, agenda, self.with_definition)

    def find(self, ref: str) -> Agenda | None:
        agenda = self.transaction.find(self.caller.project_id, ref)
        if agenda is None or not self.caller.sees(agenda.schedule.key):
            return None
        bring_up_to_date(agenda, self.transaction.context)
        return agenda

    def _define(
        self, agenda: Agenda | None, key: str | None, request: ScheduleInput, definition: Definition
    ) -> tuple[CreateAnswer, Result]:
        context = self.transaction.context
        if agenda:
            refuse_if_being_cancelled(agenda)
        if (name := definition.settings.calendar) and not context.calendar(self.caller.project_id, name):
            raise invalid("/calendar/name", f"The project has no calendar named {name}. Make it first.")
        endpoint = self._existing_destination(request, agenda)
        definition = msgspec.structs.replace(definition, endpoint_id=endpoint.id if endpoint else "")
        if agenda is None or (
            agenda.schedule.finished_at is not None
            and not definitions.is_unchanged(agenda, definition, context)
        ):
            require_room_for_schedule(self.transaction, self.caller.project_id)
        secret = None
        if endpoint is None:
            endpoint = self._new_destination(request.url or "")
            definition = msgspec.structs.replace(definition, endpoint_id=endpoint.id)
            secret = None if self.dry_run else endpoint.secret

        waiting = copy(agenda.due or agenda.planned) if agenda else None
        result: Result
        if agenda is None:
            agenda = definitions.create(
                self.caller.project_id, key, definition, bool(request.paused), context
            )
            agenda.schedule.paused_by_file = self.file if request.paused else None
            self.transaction.add(agenda)
            made = definition_of(agenda.schedule) | ({"paused": True} if request.paused else {})
            event = context.record(
                "schedule.created", self.caller.project_id, agenda.schedule.id, changes_between({}, made)
            )
            if request.paused:
                note_stop(agenda.schedule, event)
            result = "created"
        else:
            if agenda.settings.is_alert:  # which no request can say
                settings = definition.settings._replace(is_alert=True, alert_name=agenda.settings.alert_name)
                definition = msgspec.structs.replace(definition, settings=settings)
            result = "replaced" if definitions.replace(agenda, definition, context) else "unchanged"
        warnings: list[WarningDocument] = [
            {"code": code, "detail": detail}
            for code, detail in timing_warnings(definition.recurrence, context.now, context.tzdata)
        ]
        if (
            result == "replaced"
            and agenda.schedule.cron
            and (advice := edit_warning(agenda, waiting, context))
        ):
            warnings.append({"code": advice.code, "detail": advice.detail})
        shown = self.answer(agenda)
        answer: CreateAnswer = {
            "schedule": shown["schedule"],
            "occurrence": shown["occurrence"],
            "warnings": warnings
            + definition_warnings(agenda, request, result != "unchanged")
            + address_warnings(self.caller, endpoint),
        }
        if secret:
            answer["secret"] = secret
        if self.upcoming:
            answer["upcoming"] = list(map(views.upcoming_view, upcoming_runs(agenda, self.upcoming, context)))
        return answer, result

    def _existing_destination(self, request: ScheduleInput, agenda: Agenda | None) -> Endpoint | None:
        """None if its URL needs a new endpoint."""
        transaction, project_id = self.transaction, self.caller.project_id
        if request.url is None:
            if "://" in (request.endpoint or ""):
                raise Refusal("not_found", "endpoint takes an endpoint's name or id. Send a URL as url.")
            return self._endpoint(request.endpoint or "")
        present = transaction.endpoint(project_id, agenda.schedule.endpoint_id) if agenda else None
        if present and present.normal_url == normal_url(request.url):
            return present
        found = oldest_endpoints_at(transaction.connection, project_id, request.url)
        return transaction.track_endpoints(found[:1])[0] if found else None

    def _new_destination(self, url: str) -> Endpoint:
        """Nothing may be refused after this."""
        self.caller.require("endpoints:write")
        if names := value_names(url):
            raise invalid(
                "/url",
                f"This holds ${{{names[0]}}}. Create its endpoint first, with secretValues, "
                "or write $ as %24 to send that text.",
            )
        endpoint = new_endpoint(self.caller.project_id, url, self.transaction.context)
        count_new_endpoint(self.transaction, endpoint.project_id)
        if not self.dry_run:
            self.transaction.add_endpoint(endpoint)
            record_endpoint("endpoint.created", None, endpoint, self.transaction.context)
        return endpoint


def delete_schedule(transaction: Transaction, agenda: Agenda) -> None:
    schedule = agenda.schedule
    transaction.erase(agenda)
    changes = changes_between({"status": schedule.status}, {})
    transaction.context.record(
        "schedule.deleted", schedule.project_id, schedule.id, changes, key=schedule.key
    )


def _check_match(agenda: Agenda | None, if_match: str | None) -> None:
    if if_match is None:
        return
    # People drop the quotes. A compressing proxy adds W/ before the tag, or as Caddy does, -gzip after it.
    offered = {tag.strip().removeprefix("W/").strip('"').partition("-")[0] for tag in if_match.split(",")}
    if agenda is None:
        detail = "No schedule has this key, so If-Match cannot hold. Leave it out to create one."
    elif offered & {"*", views.etag(agenda.schedule).strip('"')}:
        return
    elif any(map(is_id, offered)):
        detail = "The schedule has changed since that ETag was read. Read it again, then retry."
    else:
        detail = "If-Match takes the schedule's whole ETag, not its revision. Send its etag field."
    raise Refusal("revision_mismatch", detail)
