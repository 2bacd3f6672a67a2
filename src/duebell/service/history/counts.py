"""How long the lists of trouble are, so that a figure agrees with the list that it opens."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.rules.occurrences.occurrence import FAILED
from duebell.service.history.history import OwnerQuery, only_overdue
from duebell.service.requests.caller import Caller
from duebell.store.listings.counts import count_occurrences
from duebell.store.listings.occurrences import occurrence_page
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import ENDPOINTS


class CountsAnswer(TypedDict):
    owed: Annotated[int, Field(description="As listed by `owed=true`: the sum of the next two.")]
    owedFailed: int
    owedSkipped: int
    retrying: Annotated[int, Field(description="As listed by `state=retry_wait`.")]
    overdue: Annotated[int, Field(description="As listed by `overdue=true`.")]
    capped: Annotated[bool, Field(description="Counting stopped early, so some figure may be higher.")]


async def read_counts(caller: Caller, request: OwnerQuery) -> CountsAnswer:
    caller.require("schedules:read")
    return await caller.read(lambda connection: counts(connection, caller, request))


def counts(connection: Connection, caller: Caller, request: OwnerQuery) -> CountsAnswer:
    wanted = request.wanted(connection, caller)
    if wanted and wanted.endpoint_id:  # its index holds every project's
        endpoint = ENDPOINTS.by_id(connection, wanted.endpoint_id)
        is_own = (
            endpoint.project_id == caller.project_id
            if endpoint
            else occurrence_page(connection, wanted, None, 1).records
        )
        wanted = wanted if is_own else None
    if wanted is None:
        return CountsAnswer(owed=0, owedFailed=0, owedSkipped=0, retrying=0, overdue=0, capped=False)
    failed, skipped, retrying, overdue = found = [
        count_occurrences(connection, each)
        for each in (
            replace(wanted, states=FAILED, owed=True),
            replace(wanted, states=("skipped_stale", "skipped_overlap"), owed=True),
            replace(wanted, states=("retry_wait",)),
            only_overdue(wanted, read_moment(connection).now),
        )
    ]
    return {
        "owed": failed.found + skipped.found,
        "owedFailed": failed.found,
        "owedSkipped": skipped.found,
        "retrying": retrying.found,
        "overdue": overdue.found,
        "capped": any(each.is_capped for each in found),
    }
