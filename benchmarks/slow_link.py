"""A loopback proxy that delays every byte, as a distant database's link does.

python -m benchmarks.slow_link PORT TARGET_PORT DELAY_MS
"""

import asyncio
import sys
from functools import partial

import uvloop


async def _pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def deliver() -> None:
        while True:
            arrives_at, data = await on_the_way.get()
            await asyncio.sleep(arrives_at - loop.time())
            if not data:
                return writer.close()
            writer.write(data)

    delivering = asyncio.create_task(deliver())
    while data := await reader.read(2**20):
        on_the_way.put_nowait((loop.time() + delay, data))
    on_the_way.put_nowait((loop.time() + delay, b""))
    await delivering


async def _link(
    target: int, delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
    both_ways = (_pass_on(reader, far_writer, delay), _pass_on(far_reader, writer, delay))
    await asyncio.gather(*both_ways, return_exceptions=True)


async def _serve(port: int, target: int, delay_ms: int) -> None:
    server = await asyncio.start_server(partial(_link, target, delay_ms / 1000), "127.0.0.1", port)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(_serve(*map(int, sys.argv[1:])))
