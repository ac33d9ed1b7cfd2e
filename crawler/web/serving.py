"""Running the app under waitress."""

import logging
import re
import secrets
import socket
from collections.abc import Sequence
from pathlib import Path

import waitress

from classifiers.errors import ShiwakeError
from crawler.reporting import say
from crawler.web.app import create_app
from crawler.web.guard import MOST_BODY_BYTES, Access, is_loopback
from pipelines.options import Options


def access_for(host: str, names: Sequence[str], token_file: str | None) -> Access:
    token = "" if is_loopback(host) and not names else secrets.token_urlsafe(24)
    if token_file is not None:
        try:
            token = Path(token_file).read_text(errors="replace").strip()
        except OSError as error:
            raise ShiwakeError(f"cannot read {token_file}: {error.strerror}") from None
        if not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
            raise ShiwakeError("a token is at least 16 letters, digits, - or _")
    return Access(token, tuple(name.lower() for name in (host, *names)))


def serve(location: str, options: Options, host: str, port: int, access: Access) -> None:
    if not 0 <= port < 2**16:
        raise ShiwakeError("--port must be from 0 to 65535")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ShiwakeError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(location, options, access)
    # Waitress reads a whole body first. Its own limit is higher, so that near misses get the app's clearer answer.
    server = waitress.create_server(app, sockets=[listener], threads=6, max_request_body_size=2 * MOST_BODY_BYTES)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    say(f"Serving at {address}{f'?token={access.token}' if access.token else ''} until Ctrl-C")
    server.run()
