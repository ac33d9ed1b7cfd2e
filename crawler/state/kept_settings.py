"""Scrapy's settings that say how to treat hosts stay with the store, so that a bare re-crawl is as polite."""

from typing import TYPE_CHECKING, Any

from pipelines.db.contract import Store
from pipelines.db.notes import Fact

if TYPE_CHECKING:
    from scrapy.settings import Settings

_PLAIN = (
    "DOWNLOAD_DELAY", "DOWNLOAD_DELAY_JITTER", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "CONCURRENT_REQUESTS",
    "REDIRECT_MAX_TIMES", "RETRY_ENABLED", "RETRY_TIMES", "COOKIES_ENABLED", "USER_AGENT", "AUTOTHROTTLE_ENABLED",
    "AUTOTHROTTLE_START_DELAY", "AUTOTHROTTLE_MAX_DELAY", "AUTOTHROTTLE_TARGET_CONCURRENCY",
)  # fmt: skip
_SLOTS = "DOWNLOAD_SLOTS"
_HEADERS = "DEFAULT_REQUEST_HEADERS"
# Any other may be a secret, and a store gets passed on.
_KEPT_HEADERS = ("accept", "accept-language", "from")
_KEPT = Fact("scrapy_settings", dict)


def kept_settings(store: Store) -> dict[str, Any]:
    """Only these names, whatever the note holds: the store may be someone else's."""
    return {name: value for name, value in (_KEPT.read(store) or {}).items() if name in (*_PLAIN, _SLOTS, _HEADERS)}


def restore_settings(settings: "Settings", store: Store) -> None:
    for name, value in kept_settings(store).items():
        if not _is_given(settings, name):
            settings.set(name, _keepable(value) if name == _HEADERS else value, "spider")


def keep_settings(settings: "Settings", store: Store) -> None:
    """For settings that have been restored and checked."""
    values = {name: settings[name] for name in _PLAIN}
    values |= {_SLOTS: settings.getdict(_SLOTS), _HEADERS: _keepable(settings.getdict(_HEADERS))}
    store.write([_KEPT.row({name: value for name, value in values.items() if _is_given(settings, name)})])


def _is_given(settings: "Settings", name: str) -> bool:
    from scrapy.settings import SETTINGS_PRIORITIES  # Not at the top, so that `status` need not load Scrapy.

    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def _keepable(headers: dict[str, Any]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if isinstance(value, str) and name.lower() in _KEPT_HEADERS}
