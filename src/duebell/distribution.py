"""Which of the two distributions is installed."""

from importlib.util import find_spec


def is_light() -> bool:
    """Whether this is duebell-client, which has no server."""
    return find_spec("duebell.store") is None
