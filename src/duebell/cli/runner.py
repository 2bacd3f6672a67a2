"""`duebell runner`: run this machine's commands when their calls are due."""

from duebell.cli.terminal.failures import fail


def runner() -> None:
    """Run the commands in FILE when their schedules call for them."""
    fail("The runner is not built yet.")
