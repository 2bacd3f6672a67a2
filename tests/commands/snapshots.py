"""All that a project holds, to show that a command changed nothing."""


def everything(server):
    return [server.items(f"/v1/{noun}") for noun in ("schedules", "endpoints", "occurrences", "events")]
