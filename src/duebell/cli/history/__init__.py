"""`duebell occurrences`, `duebell owed`, `duebell explain` and `duebell events`."""

from duebell.cli.history.events import events_app as events_app
from duebell.cli.history.occurrences import occurrences_app as occurrences_app
