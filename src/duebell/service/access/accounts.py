"""TEMP"""

from duebell.service.access.keys import *  # noqa
from duebell.service.access.projects import *  # noqa
