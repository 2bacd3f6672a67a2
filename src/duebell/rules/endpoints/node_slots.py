"""Share a node's slots for calls between projects, and then between a project's endpoints.

None may take all that is free, so hung receivers always leave some, and two that want more end up with as
many each.
"""

from collections import Counter
from dataclasses import dataclass

from duebell.rules.endpoints.endpoint import Endpoint


@dataclass(slots=True)
class NodeSlots:
    free: int
    by_project: Counter[str]
    by_endpoint: Counter[str]
    most_taken: int  # less than `free` for a turn that runs beside another

    def room_for(self, endpoint: Endpoint) -> int:
        project_has, endpoint_has = self.by_project[endpoint.project_id], self.by_endpoint[endpoint.id]
        # A project leaves an eighth of what the others are not using, and an endpoint takes 4/7 of the rest.
        unused_by_others = self.free + project_has
        project_room = self.free - unused_by_others // 8
        room = (4 * project_room - 3 * endpoint_has) // 7
        # An endpoint with no call open may use half of that eighth, so hung neighbours do not stop it.
        first_call = not endpoint_has and self.free > unused_by_others // 16
        return min(max(room, int(first_call)), self.most_taken)

    def take(self, endpoint: Endpoint, count: int) -> None:
        self.free -= count
        self.most_taken -= count
        self.by_project[endpoint.project_id] += count
        self.by_endpoint[endpoint.id] += count
