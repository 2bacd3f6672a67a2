from duebell.client import Jobs, Run
from shop.models import Order

jobs = Jobs("shop")


@jobs.task
def expire(run: Run, order: int) -> None:
    # The filter makes it safe to run twice, and leaves an order that was paid meanwhile.
    Order.objects.filter(id=order, status="unpaid").update(status="expired")


@jobs.cron("30 3 * * *", time_zone="Europe/London", long=True)
def purge(run: Run) -> None:
    """Delete expired orders."""
    for id in Order.objects.filter(status="expired").values_list("id", flat=True):
        run.check()
        Order.objects.filter(id=id).delete()
