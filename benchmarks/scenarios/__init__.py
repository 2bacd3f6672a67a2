"""Every scenario, by the name that the command line knows it by."""

from benchmarks.scenarios import (
    backlog,
    creates,
    cron,
    dashboard,
    idle,
    operations,
    outage,
    rush,
    trickle,
    tzdata,
    upgrade,
    variants,
)

SCENARIOS = {
    "rush": rush.RUSH,
    "cron": cron.CRON,
    "crowded": variants.CROWDED,
    "endpoints": variants.ENDPOINTS,
    "trickle": trickle.TRICKLE,
    "backlog": backlog.BACKLOG,
    "creates": creates.CREATES,
    "operations": operations.SINGLE_OPERATIONS,
    "idle": idle.IDLE,
    "tzdata": tzdata.TZDATA,
    "https": variants.HTTPS,
    "slow": variants.SLOW,
    "nodes": variants.NODES,
    "outage": outage.OUTAGE,
    "upgrade": upgrade.UPGRADE,
    "dashboard": dashboard.DASHBOARD,
}
