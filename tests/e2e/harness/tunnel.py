"""An HTTP proxy, as a kubeconfig's proxy-url names, that leads only to the test's API server."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Tunnel(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, api_port: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.api_port = api_port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.tunnels = 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Relay(BaseRequestHandler):
    server: Tunnel

    def handle(self) -> None:
        client = self.request
        if not client.recv(4096).startswith(f"CONNECT 127.0.0.1:{self.server.api_port} ".encode()):
            return
        self.server.tunnels += 1
        with socket.create_connection(("127.0.0.1", self.server.api_port)) as upstream, suppress(OSError):
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([client, upstream], [], [])[0][0]).recv(65536):
                (upstream if source is client else client).sendall(data)
