"""For the last two modules that import these from here."""

from duebell.definition.settings import Settings
from duebell.definition.stored import UNREADABLE

__all__ = ["UNREADABLE", "Settings"]
