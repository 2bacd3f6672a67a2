"""Stands between a client and a server, to watch requests and to fail as a gateway does."""

import httpx

from tests.support.receiver import Call, Receiver

_PASSED_ON = ("authorization", "idempotency-key", "if-match")


class Relay(Receiver):
    """`url("")` is the server's stand-in. Set `answer` to a function that may call `forward`."""

    def __init__(self, server) -> None:
        super().__init__()
        self.answer = self.forward
        self._http = httpx.Client(base_url=server.url, timeout=120, trust_env=False, verify=False)

    def __exit__(self, *_) -> None:
        super().__exit__()
        self._http.close()

    def forward(self, call: Call):
        headers = {name: call.headers[name] for name in _PASSED_ON if name in call.headers}
        response = self._http.request(call.method, call.path, content=call.body, headers=headers)
        return response.status_code, {"Content-Type": response.headers["content-type"]}, response.content
