from duebell.client import Client, EndpointChange, verify


def test_each_item_of_a_batch_succeeds_or_changes_nothing(server, receiver):
    id = server.add_endpoint(receiver.url("/old"), name="old")
    changes = [
        EndpointChange.create(receiver.url("/new"), name="new", file="ops"),
        EndpointChange.create(receiver.url(), name="new"),
        EndpointChange.create("ftp://127.0.0.1/"),
        EndpointChange.update("missing", description="lost"),
        EndpointChange.update("old", max_per_second=5, file="ops"),
        EndpointChange.update(id, description="lost", file="other"),
        EndpointChange.update(id, description="lost", name="new"),
        EndpointChange.update(id, description="lost", url=receiver.url("/${UNSET}")),
    ]
    with Client(server.url, server.key) as client:
        results = client.endpoints.batch(changes)
        stored = [(e.name, e.owner, e.description, e.max_per_second) for e in client.endpoints.list()]
    server.put("job", delaySeconds=60, endpoint="new")
    server.advance("2027-01-01T00:01:00Z")

    statuses = [each.problem and each.problem.status for each in results]
    assert statuses == [None, 409, 400, 404, None, 409, 409, 400]
    assert stored == [("new", "ops", None, None), ("old", "ops", None, 5)]
    [call] = receiver.calls
    assert verify(call.body, call.headers, results[0].secret).revision == 1
