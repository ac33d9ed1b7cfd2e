"""Serves the demo on loopback. Each site has a `.localhost` name of its own."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn

from crawler.demo.pages import DIRECTORY_HOST, Resource, demo_web


class _Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True
    request_queue_size = 128
    web: dict[tuple[str, str], Resource]

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's would look this machine's name up in DNS.


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        resource = self.server.web.get((self.headers.get("Host", "").partition(":")[0], self.path))
        if resource is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", resource.content_type)
        self.send_header("Content-Length", str(len(resource.body)))
        self.end_headers()
        self.wfile.write(resource.body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve_demo() -> Iterator[str]:
    """Gives the directory's address."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        port = server.server_address[1]
        server.web = demo_web(port)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{DIRECTORY_HOST}:{port}/"
        finally:
            server.shutdown()
