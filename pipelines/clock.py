"""Time, for waiting and for writing down."""

import re
import time
from datetime import UTC, datetime

# Linux's monotonic clock stands still while the machine sleeps, and that of macOS does not.
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_EPOCH = time.time() - time.clock_gettime(_STEADY)
_DATE = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")


def now() -> float:
    """Seconds since 1970 that never step back, so a corrected clock cannot cut a host's rest short."""
    return _EPOCH + time.clock_gettime(_STEADY)


def timestamp(seconds: float | None = None) -> str:
    return datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def exact_timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_timestamp(typed: str) -> str:
    return timestamp(parse_time(typed))


def parse_time(typed: str) -> float:
    """From a date or time as people write it, in UTC unless it says otherwise. Raises ValueError or OverflowError."""
    padded = _DATE.sub(lambda date: "{}-{:0>2}-{:0>2}".format(*date.groups()), typed.strip().upper())
    moment = datetime.fromisoformat(padded)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
