"""How long a busy server is left alone."""

from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from pipelines.clock import now

_FIRST_BACKOFF = 5.0
_LONGEST = 7 * 86400.0


def pause_for(headers: Mapping[str, str], refusals: int) -> float:
    """The pause after a refusal that followed `refusals` others in a row."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isascii() and asked.replace(".", "", 1).isdigit():
        seconds = float(asked)
    elif (until := _moment(asked)) is not None:
        # Against the server's own clock, which may be wrong.
        seconds = until - (_moment(headers.get("Date", "")) or now())
    else:
        seconds = _FIRST_BACKOFF * 2.0**refusals
    return min(max(seconds, 1.0), _LONGEST)


def _moment(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
