"""A project's limits on what it holds. They are exact, since its lock is held."""

from duebell.rules.refusals import Refusal
from duebell.store.transaction import Transaction


def require_room_for_schedule(transaction: Transaction, project_id: str) -> None:
    """Before one is made, or a finished one comes back."""
    project = transaction.projects.get(project_id)
    if project is None or project.max_schedules is None:
        return
    if project.live_schedules + transaction.live_schedule_changes()[project_id] >= project.max_schedules:
        raise Refusal(
            "quota_exceeded",
            f"This project may have {project.max_schedules:,} unfinished schedules. "
            "Cancel or delete some, or ask the admin to raise maxSchedules.",
        )


def count_new_endpoint(transaction: Transaction, project_id: str) -> None:
    """Nothing may be refused after this."""
    project = transaction.projects.get(project_id)
    if project is None:
        raise Refusal("unauthenticated", "This key's project has been deleted.")
    if project.max_endpoints is not None and project.endpoints >= project.max_endpoints:
        raise Refusal(
            "quota_exceeded",
            f"This project may have {project.max_endpoints:,} endpoints. "
            "Delete some, or ask the admin to raise maxEndpoints.",
        )
    project.endpoints += 1
