"""The Python SDK. It loads no server code."""

from duebell.client.batches import Change, EndpointChange
from duebell.client.clients import AsyncClient, Client
from duebell.client.definition import Definition
from duebell.client.errors import DuebellError, VerificationError
from duebell.client.jobs.app import Jobs
from duebell.client.jobs.run import Run
from duebell.client.long_job import DoNotRetry, JobStopped, LongJob
from duebell.client.models import Attempt, Endpoint, Event, Occurrence, Schedule
from duebell.client.signed_calls import signed_call
from duebell.client.verification import Delivery, read_call, verify

__all__ = [
    "AsyncClient",
    "Attempt",
    "Change",
    "Client",
    "Definition",
    "Delivery",
    "DoNotRetry",
    "DuebellError",
    "Endpoint",
    "EndpointChange",
    "Event",
    "JobStopped",
    "Jobs",
    "LongJob",
    "Occurrence",
    "Run",
    "Schedule",
    "VerificationError",
    "read_call",
    "signed_call",
    "verify",
]
