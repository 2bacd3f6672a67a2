"""Take a job's report. Holding its URL is the only credential."""

import re
from functools import partial
from typing import Annotated, Literal

from msgspec.structs import astuple
from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import any_case
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.masking import MASK, Secrets
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.open_attempts import (
    OpenAttempt,
    Result,
    believe_late_success,
    is_repeat,
    occurrence_of,
    report_hash,
    take_report,
)
from duebell.rules.refusals import Refusal
from duebell.rules.schedules.agenda import Agenda
from duebell.service.requests.caller import refuse_if_unavailable
from duebell.service.requests.validation import Input
from duebell.store.closing import close_attempts
from duebell.store.database import Database
from duebell.store.rows.records import ATTEMPTS, OCCURRENCES, OPEN_ATTEMPTS
from duebell.store.transaction import Transaction

LONGEST_MESSAGE = 8192
JobStatus = Literal["running", "succeeded", "failed"]
_TOKEN = re.compile(r"occ_[0-9a-z]{1,40}\.[\w-]{1,100}", re.ASCII)


class ReportInput(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"status": "succeeded", "message": "Sent 42"}]})

    status: Annotated[JobStatus, any_case(JobStatus)] = Field(description="`running` is a heartbeat.")
    message: str | None = Field(None, description="Its last 8,192 bytes are kept.")
    retry: bool | None = Field(None, description="With false, a failure is final.")

    @property
    def result(self) -> Result | None:
        if self.status == "running":
            return None
        return "failed_for_good" if (self.status, self.retry) == ("failed", False) else self.status


class ReportAnswer(TypedDict):
    stop: Annotated[bool, Field(description="True once the schedule was cancelled.")]


async def report(database: Database, token: str, request: ReportInput) -> ReportAnswer:
    found = None
    if _TOKEN.fullmatch(token):
        found = await refuse_if_unavailable(database.read(partial(_find, token)))
    if found is None:
        raise _unknown()
    change = partial(_take, token, found.schedule_id, request)
    # Naming the schedule has it loaded with those of the other reports that share the commit.
    write = database.write_grouped(change, found.project_id, [found.schedule_id], None)
    return await refuse_if_unavailable(write)


def _find(token: str, connection: Connection) -> OpenAttempt | Occurrence | None:
    """A wrong token gets no further than this, and so takes no lock."""
    attempt = OPEN_ATTEMPTS.by_id(connection, occurrence_of(token))
    if attempt and attempt.report_hash == report_hash(token):
        return attempt
    return OCCURRENCES.by_id(connection, occurrence_of(token)) if _closed_attempt(connection, token) else None


def _take(token: str, schedule_id: str, request: ReportInput, transaction: Transaction) -> ReportAnswer:
    id = occurrence_of(token)
    transaction.load_occurrences([(schedule_id, id)])
    agenda = transaction.agendas.get(schedule_id)
    stored = (agenda.find(id) or OCCURRENCES.by_id(transaction.connection, id)) if agenda else None
    if agenda is None or stored is None:
        raise _unknown()
    occurrence = transaction.attach(agenda, stored)
    stop = agenda.schedule.status == "cancelled" or occurrence.reason == "cancelled"
    endpoint = transaction.endpoint(occurrence.project_id, occurrence.endpoint_id)
    message = _kept_message(request.message, token, endpoint)

    # Theirs too, since a query for each would hold the project's lock for seconds.
    loaded = transaction.agendas.values()
    transaction.open_attempts.load(each.id for other in loaded for each in other.in_states("dispatching"))
    attempt = transaction.open_attempts.get(occurrence.id)
    if attempt is None or attempt.report_hash != report_hash(token):
        _take_late(transaction, agenda, occurrence, token, request.result, message)
    elif attempt.early_result:
        if (request.result == "succeeded") != (attempt.early_result == "succeeded") or not request.result:
            raise _closed()
    elif reply := take_report(attempt, request.result, message, transaction.context.now):
        close_attempts(transaction, [(attempt, reply)])
    return {"stop": stop}


def _take_late(
    transaction: Transaction,
    agenda: Agenda,
    occurrence: Occurrence,
    token: str,
    result: Result | None,
    message: str | None,
) -> None:
    attempt = _closed_attempt(transaction.connection, token)
    if attempt is None:
        raise _unknown()
    if is_repeat(attempt, result):
        return
    before, had_settled = astuple(attempt), occurrence.settled_at is not None
    if result != "succeeded" or not believe_late_success(
        attempt, agenda, occurrence, transaction.context.now
    ):
        raise _closed()
    attempt.message = attempt.message if message is None else message
    ATTEMPTS.save(transaction.connection, before, attempt)
    if had_settled:  # only a first settling is counted by itself
        transaction.tally[occurrence.project_id, "succeeded"] += 1


def _closed_attempt(connection: Connection, token: str) -> Attempt | None:
    attempts = ATTEMPTS.by_ids(connection, [occurrence_of(token)])
    return next((each for each in attempts if each.report_hash == report_hash(token)), None)


def _kept_message(message: str | None, token: str, endpoint: Endpoint | None) -> str | None:
    if message is None:
        return None
    text = message[-2 * LONGEST_MESSAGE :].replace("\0", "\N{REPLACEMENT CHARACTER}").encode()
    text = text.replace(token.partition(".")[2].encode(), MASK)
    if endpoint:
        text = Secrets.of(endpoint, (endpoint.secret,)).masked(text)
    return text[-LONGEST_MESSAGE:].decode(errors="ignore")


def _unknown() -> Refusal:
    return Refusal(
        "not_found", "No attempt has this report URL. Its schedule may have been deleted, so stop."
    )


def _closed() -> Refusal:
    return Refusal("state_conflict", "This attempt has already ended, so stop.")
