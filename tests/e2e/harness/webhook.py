"""A validating webhook for binds and evictions, on loopback."""

import base64
import json
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .api import Api, ApiError
from .system import wait_for

# Takes a pod's name, and gives the status code to deny its bind or eviction with. It may take its time.
Answer = Callable[[str], int]
CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"


class Webhook(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, api: Api, answer: Answer, subresource: str = "binding") -> None:
        super().__init__(("127.0.0.1", 0), Reviewer)
        self.api = api
        self.subresource = subresource
        self.answer: Answer = lambda _: 418
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(api.authority, api.authority.with_suffix(".key"))
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        authority = base64.b64encode(api.authority.read_bytes()).decode()
        rule = {
            "apiGroups": [""],
            "apiVersions": ["v1"],
            "operations": ["CREATE"],
            "resources": [f"pods/{subresource}"],
        }
        hook = {
            "name": "binds.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "clientConfig": {"url": f"https://127.0.0.1:{self.server_port}/", "caBundle": authority},
            "rules": [rule],
            "matchConditions": [{"name": "bad", "expression": "request.name.startsWith('bad')"}],
        }
        api.call("POST", CONFIGURATIONS, {"metadata": {"name": "binds"}, "webhooks": [hook]})
        wait_for("the webhook to be called", self._is_called)
        self.answer = answer

    def _is_called(self) -> bool:
        body: dict[str, Any] = {"metadata": {"name": "bad"}, "target": {"name": "none"}}
        if self.subresource == "eviction":
            body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "bad"}}
        try:
            self.api.call("POST", f"/api/v1/namespaces/default/pods/bad/{self.subresource}", body)
        except ApiError as error:
            return error.status == 418
        return False

    def stop(self) -> None:
        self.api.call("DELETE", f"{CONFIGURATIONS}/binds")
        self.shutdown()
        self.server_close()


class Reviewer(BaseHTTPRequestHandler):
    server: Webhook

    def handle(self) -> None:
        with suppress(OSError):  # The API server hangs up on a webhook that is too slow.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        status = {"code": self.server.answer(request["name"]), "message": "no quota"}
        body = json.dumps({**review, "response": {"uid": request["uid"], "allowed": False, "status": status}}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
