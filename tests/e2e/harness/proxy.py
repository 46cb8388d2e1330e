"""A proxy on loopback, in front of the API server, that breaks requests on demand."""

import enum
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .api import Api


class Fault(enum.Enum):
    THROTTLE = "answers 429 with Retry-After"
    FORBID = "answers 403"
    NOT_FOUND = "answers 404, as a gateway that has lost its route"
    GONE = "answers 410"
    ERROR = "answers 500, and tells the server nothing"
    EXPIRE = "tells a watch that its resourceVersion is too old"
    DROP_REQUEST = "hangs up, and tells the server nothing"
    DROP_REPLY = "hangs up once the server has acted"


STATUSES = {Fault.THROTTLE: 429, Fault.FORBID: 403, Fault.NOT_FOUND: 404, Fault.GONE: 410, Fault.ERROR: 500}


@dataclass(frozen=True)
class Seen:
    method: str
    path: str
    body: bytes

    @property
    def is_bind(self) -> bool:
        return self.path.endswith("/binding")

    @property
    def is_pod_watch(self) -> bool:
        return self.path.startswith("/api/v1/pods?watch")


class Proxy(ThreadingHTTPServer):
    """`rule` is asked about each request, on that request's thread. It may also delay it, or change the cluster."""

    request_queue_size = 128

    def __init__(self, api: Api) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.api = api
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.rule: Callable[[Seen], Fault | None] = lambda _: None
        self.seen: list[Seen] = []
        self.faults: list[Fault] = []
        self.watches: list[socket.socket] = []
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(api.authority, api.authority.with_suffix(".key"))
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def cut_watches(self) -> None:
        while self.watches:
            with suppress(OSError):
                socket.socket.shutdown(self.watches.pop(), socket.SHUT_RDWR)  # Below TLS, which another thread is in.

    def stop(self) -> None:
        self.shutdown()
        self.cut_watches()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def handle(self) -> None:
        self.upstream = self.server.api.connect()
        with suppress(OSError, http.client.HTTPException):  # Either side may hang up; that is the point.
            super().handle()
        self.upstream.close()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def relay(self) -> None:
        request = Seen(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.server.seen.append(request)
        fault = self.server.rule(request)
        if fault:
            self.server.faults.append(fault)
        if fault and fault in STATUSES:
            self.answer(STATUSES[fault], b'{"message": "refused by the test proxy"}')
        elif fault is Fault.EXPIRE:
            event = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old resource version"}}
            self.answer(200, json.dumps(event).encode() + b"\n")
        elif fault is Fault.DROP_REQUEST:
            self.close_connection = True
        else:
            self.forward(request, drop_reply=fault is Fault.DROP_REPLY)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def forward(self, request: Seen, drop_reply: bool) -> None:
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}
        self.upstream.request(request.method, request.path, request.body, headers)
        reply = self.upstream.getresponse()
        if drop_reply:
            self.close_connection = True
        elif "watch=" in request.path and reply.status == 200:
            self.server.watches.append(self.upstream.sock)
            self.send_response(200)
            self.send_header("Connection", "close")
            self.end_headers()
            while chunk := reply.read1():
                self.wfile.write(chunk)
        else:
            self.answer(reply.status, reply.read())

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
