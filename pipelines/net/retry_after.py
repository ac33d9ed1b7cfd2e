"""The Retry-After header."""

from datetime import UTC
from email.utils import parsedate_to_datetime


def seconds_asked(retry_after: str, server_date: str, now: float) -> float | None:
    """None where the header is missing or cannot be read."""
    if retry_after.isascii() and retry_after.replace(".", "", 1).isdigit():
        return float(retry_after)
    if (until := _parse_date(retry_after)) is None:
        return None
    # Against the server's own clock, which may be wrong.
    return until - (_parse_date(server_date) or now)


def _parse_date(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
