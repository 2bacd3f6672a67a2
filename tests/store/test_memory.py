"""A node collects garbage rarely, so a transaction in a cycle would keep all that it had loaded."""

import gc

from duebell.store.transaction import Transaction
from tests.support.marks import only_sqlite


def cycles_left_by(work) -> list:
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        work()
        gc.collect()
        return list(gc.garbage)
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


@only_sqlite
def test_no_transaction_of_a_batch_or_a_turn_waits_for_the_garbage_collector(server, receiver):
    def run_some():
        server.put_many({f"once:{n}": {"delaySeconds": 60, "url": receiver.url()} for n in range(3)})
        server.put("daily", cron="@daily", url=receiver.url())
        server.advance("2027-01-03T00:00:00Z")

    left = cycles_left_by(run_some)

    assert len(receiver.calls) == 5
    # An earlier test's server may still be stopping in this process.
    urls = [each.context.public_url for each in left if isinstance(each, Transaction)]
    assert server.node.database.public_url not in urls
