"""How long a busy server is left alone."""

from collections.abc import Mapping

from pipelines.clock import now
from pipelines.net.retry_after import seconds_asked

_FIRST_BACKOFF = 5.0
_LONGEST = 7 * 86400.0


def pause_for(headers: Mapping[str, str], refusals: int) -> float:
    """The pause after a refusal that followed `refusals` others in a row."""
    asked = seconds_asked(headers.get("Retry-After", "").strip(), headers.get("Date", ""), now())
    return min(max(_FIRST_BACKOFF * 2.0**refusals if asked is None else asked, 1.0), _LONGEST)
