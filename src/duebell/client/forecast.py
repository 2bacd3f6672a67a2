"""`client.forecast`."""

from datetime import datetime

from msgspec import field

from duebell.client.inputs import Duration
from duebell.client.models import Advice, Model
from duebell.client.resource import Driver, Resource, operation
from duebell.client.steps import Steps, send
from duebell.client.wire import present


class Bucket(Model, frozen=True):
    at: datetime
    calls: int


class Peak(Bucket, frozen=True):
    drain_seconds: int | None


class EndpointForecast(Model, frozen=True):
    endpoint: str
    name: str | None
    max_per_second: int | None
    calls: int
    backlog: int
    buckets: list[Bucket]
    peak: Peak
    longest_wait_seconds: int | None
    too_late: int
    first_too_late_at: datetime | None
    warnings: list[Advice]


class ForecastAnswer(Model, frozen=True):
    """Buckets without calls are left out. The totals cover every endpoint, listed or not."""

    since: datetime = field(name="from")
    until: datetime = field(name="to")
    bucket_seconds: int
    calls: int
    buckets: list[Bucket]
    peak: Bucket | None
    endpoint_count: int
    endpoints: list[EndpointForecast]


class Forecast(Resource[Driver]):
    @operation
    def read(
        self,
        *,
        hours: int | None = None,
        bucket: Duration | None = None,
        endpoint: str | None = None,
        limit: int | None = None,
    ) -> Steps[ForecastAnswer]:
        """The calls to come. `limit` is how many endpoints to list."""
        query = present(hours=hours, bucket=bucket, endpoint=endpoint, limit=limit)
        return send("GET", "forecast", ForecastAnswer, query=query, slow=True)
