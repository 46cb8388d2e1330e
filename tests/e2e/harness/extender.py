"""A scheduler extender on loopback, whose answers a test gives."""

import json
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .api import Object

# Takes the request, and gives the reply: bytes as they are, or anything else as JSON.
Verb = Callable[[Object], Any]


class Extender(ThreadingHTTPServer):
    def __init__(self, verbs: dict[str, Verb], tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Answerer)
        self.verbs = verbs
        self.requests: list[Object] = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def config(self, **fields: Any) -> Object:
        return {
            "urlPrefix": self.url,
            "nodeCacheCapable": True,
            **{f"{verb}Verb": verb for verb in self.verbs},
            **fields,
        }

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Answerer(BaseHTTPRequestHandler):
    server: Extender

    def handle(self) -> None:
        with suppress(OSError):  # The scheduler hangs up on a reply that is too slow or too long.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.verbs[self.path[1:]](request)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
