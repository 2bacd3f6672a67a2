"""The Python SDK. It loads no server code."""

from duebell.client.batches import Change, EndpointChange
from duebell.client.clients import AsyncClient, Client
from duebell.client.definition import Definition
from duebell.client.errors import DuebellError, VerificationError
from duebell.client.models import Attempt, Endpoint, Event, Occurrence, Schedule
from duebell.client.verification import Delivery, verify

__all__ = [
    "AsyncClient",
    "Attempt",
    "Change",
    "Client",
    "Definition",
    "Delivery",
    "DuebellError",
    "Endpoint",
    "EndpointChange",
    "Event",
    "Occurrence",
    "Schedule",
    "VerificationError",
    "verify",
]
