"""Joining a Ray cluster, without those of Ray's defaults that reach beyond this machine."""

import io
import logging
import os
import re
import signal
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib.util import find_spec
from ipaddress import ip_address
from urllib.parse import urlsplit

from classifiers.errors import ShiwakeError
from crawler.reporting import say

_CONNECT_SECONDS = 5
_COLOUR = re.compile(r"\x1b\[[\d;]*m")

# Ray reads these when it is imported.
_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run` it would upload the working folder, and have each worker download the dependencies again.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # It would take errors on different pages for repeats.
    "RAY_DEDUP_LOGS": "0",
}
# Despite its name, this is what binds Ray to loopback on Linux too.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_UNLESS_SET = {
    # Ray would keep trying for minutes.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": "5",
    "RAY_gcs_server_request_timeout_seconds": "15",
}
_PLAIN_CAUSES = {
    "Failed to connect to GCS": "what listens there is not a Ray head, whose port is usually 6379",
    "No node info found": "this machine is not one of its nodes; run the command on one, such as the head",
}


class _StandardError(io.StringIO):
    def write(self, text: str) -> int:
        if line := " ".join(_COLOUR.sub("", text).split()):
            say(line)
        return len(text)


@contextmanager
def connected(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise ShiwakeError("SHIWAKE_RAY_ADDRESS needs the cluster extra: in the clone, run `uv sync --extra cluster`")
    os.environ.update(_ALWAYS)
    on_terminate = signal.getsignal(signal.SIGTERM)
    with ExitStack() as stack:
        # Ray prints its news of dead workers where results go.
        stack.enter_context(redirect_stdout(_StandardError()))
        try:
            with warnings.catch_warnings(action="ignore"):
                _join(address)
        except ShiwakeError:
            raise
        except Exception as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            cause = next((plain for start, plain in _PLAIN_CAUSES.items() if cause.startswith(start)), cause)
            raise ShiwakeError(f"cannot use the Ray cluster at {address}: {cause}") from None
        import ray

        stack.callback(ray.shutdown)
        signal.signal(signal.SIGTERM, on_terminate)
        yield


def _join(address: str) -> None:
    host, port = _host_and_port(address)
    os.environ.update({**_UNLESS_SET, **os.environ})
    try:
        with socket.create_connection((host, port), _CONNECT_SECONDS) as probe:
            if ip_address(probe.getpeername()[0]).is_loopback:
                os.environ.update(_LOOPBACK_ONLY)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ShiwakeError(f"cannot reach a Ray cluster at {address}: {cause}") from None
    import ray

    with _native_logs_dropped():
        ray.init(address, logging_level=logging.CRITICAL)


@contextmanager
def _native_logs_dropped() -> Iterator[None]:
    """Until it is connected, Ray's core writes every failed try straight to standard error."""
    with os.fdopen(os.dup(2), "w") as before, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(before.fileno(), 2)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address and not parts.username:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise ShiwakeError(
        "SHIWAKE_RAY_ADDRESS must be `local`, or the head's HOST:PORT, given on one of the cluster's machines"
    )
