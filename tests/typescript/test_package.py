"""The generated code, the types that a user's compiler sees, and docs/typescript.md."""

import re
import shutil
from pathlib import Path

from duebell.api.openapi import document
from tests.support.manual import ROOT, blocks
from tests.support.waiting import eventually
from tests.typescript.commands import run, running


def test_the_generated_code_is_up_to_date(clone):
    def generated(root: Path) -> dict[str, str]:
        return {file.name: file.read_text() for file in (root / "sdks/typescript/src/generated").iterdir()}

    for name in generated(clone):
        (clone / "sdks/typescript/src/generated" / name).unlink()

    run("npm", "run", "--silent", "generate", cwd=clone / "sdks/typescript")

    fresh, committed = generated(clone), generated(ROOT)
    assert [name for name in fresh | committed if fresh.get(name) != committed.get(name)] == [], (
        "Run make generate."
    )


def test_every_operation_is_a_method_named_by_its_id(node, receiver):
    routes = {
        each["operationId"]: (method.upper(), *re.subn(r"{\w+}", "x", path))
        for path, methods in document()["paths"].items()
        for method, each in methods.items()
    }
    receiver.answer = (200, {}, b'{"items": [], "nextCursor": null}')

    node(
        """
        const client = new Duebell({ url: given.url });
        for (const [id, [, , refs]] of Object.entries(given.routes)) {
          const [group, name] = id.split(".");
          const result = client[group][name](...Array(refs).fill("x"));
          await (result.next ? all(result) : result);
        }
        """,
        url=receiver.url(),
        routes=routes,
    )

    called = [(call.method, call.path.partition("?")[0]) for call in receiver.calls]
    assert called == [route[:2] for route in routes.values()]


def test_the_types_hold_and_the_page_works(clone, app, environment, server, receiver, node):
    folder, tools = app / "page", clone / "sdks/typescript/node_modules"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("types.ts"), folder)
    for block in blocks("docs/typescript.md"):
        if block.language == "ts":
            text = block.text.replace("https://app.example.com/", receiver.url())
            (folder / block.marks[0].removeprefix("file=")).write_text(text)
    flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--lib", "es2022", "--types", "node"]
    run(tools / ".bin/tsc", *flags, "--typeRoots", tools / "@types", *folder.glob("*.ts"), cwd=folder)

    assert (
        run("node", folder / "schedule.js", env=environment).stdout == "digest:42 2027-01-01T09:00:00.000Z\n"
    )

    environment["DUEBELL_SECRET"] = server.post("/v1/endpoints/jobs/rotate-secret")["secret"]
    server.advance("2027-01-01T02:00:00Z")
    [call] = receiver.calls
    received = node(
        """
        const { POST } = await import("./page/receive.js");
        const post = (body) => POST(new Request(given.url, { method: "POST", headers: given.headers, body }));
        assert.equal((await post(given.body)).status, 204);
        assert.equal((await post(given.body + " ")).status, 401);
        """,
        url=receiver.url(),
        headers=call.headers,
        body=call.body.decode(),
    )
    assert received.stdout == "null { booking: 7 }\n"

    server.post("/v1/endpoints", {"name": "workers", "mode": "pull"})
    server.put("pulled", delaySeconds=0, endpoint="workers")
    with running("node", folder / "worker.js", env=environment):
        eventually(lambda: server.states("pulled") == ["succeeded"])
    assert server.attempts(server.history("pulled")[0]["id"])[0]["message"] == "Handled pulled"
