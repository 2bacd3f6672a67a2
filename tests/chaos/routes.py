"""The endpoints of a run."""

from typing import Literal, NamedTuple


class Route(NamedTuple):
    project: str
    max_concurrency: int
    work_seconds: float
    share: int  # of the schedules
    most_per_second: float = float("inf")  # what its limit can carry, with time to spare for the faults
    completion: Literal["response", "callback", "pull"] = "response"


ROUTES = {
    "/quick-1": Route("shop", 50, 0.005, 35),
    "/quick-2": Route("mail", 50, 0.005, 35),
    "/slow": Route("mail", 150, 1.0, 15, 30),  # so that every node has calls open when it is hit
    "/narrow": Route("bank", 3, 0.03, 5, 10),  # so that a limit is reached
    "/callback": Route("shop", 60, 0.5, 5, 12, "callback"),
    "/pull": Route("bank", 60, 0.5, 5, 12, "pull"),
}
PROJECTS = sorted({route.project for route in ROUTES.values()})
