"""`duebell endpoints`."""

from duebell.cli.alerts import alerts_app as alerts_app
from duebell.cli.endpoints.group import endpoints_app as endpoints_app
