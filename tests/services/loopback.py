"""A small HTTP server on loopback, for the stand-ins."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: object
    size: int


class Loopback:
    """Subclasses answer in `answer(request)`, with (status, body) or (status, body, headers)."""

    def __init__(self):
        self.requests = []
        self.lock = threading.RLock()
        self._faults = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                raw = self.rfile.read(int(self.headers.get("content-length", 0)))
                parts = urlsplit(self.path)
                request = Request(
                    self.command,
                    parts.path,
                    dict(parse_qsl(parts.query)),
                    self.headers,
                    json.loads(raw) if raw else None,
                    len(raw),
                )
                with outer.lock:
                    outer.requests.append(request)
                    status, body, *headers = outer._fault(request) or outer.answer(request)
                    data = (body if isinstance(body, str) else json.dumps(body)).encode()
                if status is None:
                    return  # The connection closes with no answer.
                self.send_response(status)
                for name, value in (headers[0] if headers else {}).items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_PATCH = serve

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None  # A killed hub breaks its connections.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def fail(self, method, path_part, status, body="", headers=None, times=1):
        """Give this answer to the next `times` matching requests."""
        with self.lock:
            self._faults += [(method, path_part, (status, body, headers or {}))] * times

    def mend(self):
        with self.lock:
            self._faults.clear()

    @property
    def faults_left(self):
        return len(self._faults)

    def _fault(self, request):
        for position, (method, path_part, answer) in enumerate(self._faults):
            if method == request.method and path_part in request.path:
                del self._faults[position]
                return answer
        return None

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Webhook(Loopback):
    def __init__(self):
        self.messages = []
        super().__init__()

    def answer(self, request):
        self.messages.append(request.body)
        return 200, "ok"

    def titles(self):
        return [message["title"] for message in self.messages]
