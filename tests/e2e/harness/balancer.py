"""A TCP load balancer on loopback, in front of the API server, whose connections misbehave on demand."""

import queue
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Balancer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, api_port: int) -> None:
        super().__init__(("127.0.0.1", 0), Link)
        self.api_port = api_port
        self.url = f"https://127.0.0.1:{self.server_address[1]}"
        self.links: list[Link] = []
        self.delay = 0.0  # Of all that the server says, in seconds.
        self.refuses = False
        self.freezes_new: Callable[[Link], bool] = lambda _: False
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        for link in list(self.links):
            link.drop()
        self.server_close()


class Link(BaseRequestHandler):
    """One connection. While it is frozen it stays open, and what is sent on it is acknowledged and held back."""

    server: Balancer

    def handle(self) -> None:
        if self.server.refuses:
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.api_port)) as self.upstream:
            self.is_http2 = b"\x02h2" in self.request.recv(4096, socket.MSG_PEEK)  # As TLS's first message offers it.
            self.flowing = threading.Event()
            if not self.server.freezes_new(self):
                self.thaw()
            self.server.links.append(self)
            replies = threading.Thread(target=self.carry, args=(self.upstream, self.request), daemon=True)
            replies.start()
            self.carry(self.request, self.upstream)
            replies.join()
            self.server.links.remove(self)

    def freeze(self) -> None:
        self.flowing.clear()

    def thaw(self) -> None:
        self.flowing.set()

    def drop(self) -> None:
        for end in (self.request, self.upstream):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.thaw()

    def carry(self, source: socket.socket, sink: socket.socket) -> None:
        line: queue.Queue[tuple[float, bytes]] = queue.Queue()
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def receive() -> None:
            with suppress(OSError):
                while data := source.recv(1 << 16):
                    line.put((time.monotonic() + (self.server.delay if sink is self.request else 0), data))
            line.put((0, b""))

        threading.Thread(target=receive, daemon=True).start()
        with suppress(OSError):
            while True:
                due, data = line.get()
                time.sleep(max(0, due - time.monotonic()))
                self.flowing.wait()
                if not data:
                    break
                sink.sendall(data)
        self.drop()
