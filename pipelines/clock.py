"""Time, for waiting and for writing down."""

import time
from datetime import UTC, datetime

_EPOCH = time.time() - time.monotonic()


def now() -> float:
    """Seconds since 1970 that never step back, so a corrected clock cannot cut a host's rest short."""
    return _EPOCH + time.monotonic()


def timestamp(seconds: float | None = None) -> str:
    return datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
