"""Checks on those of Scrapy's own settings that a crawl reads, so that a bad one is refused before it starts."""

import difflib
import logging
import os
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, Settings, default_settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from classifiers.errors import ShiwakeError
from crawler.defaults import DEFAULTS, apply_defaults
from pipelines.formats.output import refuse_database
from pipelines.records import MOST_STORED_BYTES

_RANGES = {
    "DOWNLOAD_DELAY": (float, 0, 86400),
    "DOWNLOAD_DELAY_JITTER": (float, 0, 100),
    "DOWNLOAD_TIMEOUT": (float, 0.1, 3600),
    "DOWNLOAD_MAXSIZE": (int, 0, 2**40),
    "CONCURRENT_REQUESTS": (int, 1, 10_000),
    "REDIRECT_MAX_TIMES": (int, 0, 100),
    "RETRY_TIMES": (int, 0, 100),
    "DEPTH_LIMIT": (int, 0, 10**9),
    "AUTOTHROTTLE_START_DELAY": (float, 0, 86400),
    "AUTOTHROTTLE_MAX_DELAY": (float, 0, 86400),
    "AUTOTHROTTLE_TARGET_CONCURRENCY": (float, 0.001, 1000),
}
_SITE_RANGES = _RANGES | {"DOWNLOAD_MAXSIZE": (int, 1024, MOST_STORED_BYTES), "REDIRECT_MAX_TIMES": (int, 0, 30)}
_ONE_AT_A_TIME = "a host gets one request at a time; shorten DOWNLOAD_DELAY to go faster"
_OWN_CLIENT = "shiwake's own HTTP client sends every request, so that none can pass its address guard"
# By the start of the setting's name.
_REFUSED = {
    ("JOBDIR",): "the store keeps the crawl's state, and the same command resumes it",
    ("CONCURRENT_REQUESTS_PER_DOMAIN",): _ONE_AT_A_TIME,
    ("CONCURRENT_REQUESTS_PER_IP",): "an IP address gets at most four requests at a time, each for another host",
    ("ROBOTSTXT_",): "shiwake always obeys robots.txt, as the agent `shiwake`",
    ("SCHEDULER_DISK", "SCHEDULER_MEMORY", "SCHEDULER_PRIORITY", "SCHEDULER_START"): (
        "the queue is in the store, in order of priority and then of arrival"
    ),
    ("DUPEFILTER_CLASS",): "the store filters duplicates; use REQUEST_FINGERPRINTER_CLASS or dont_filter",
    (
        "DNS",
        "TWISTED_DNS",
        "DOWNLOADER_CLIENT",
        "DOWNLOAD_TLS",
        "HTTP2_",
        "HTTPX_",
        "DOWNLOAD_HANDLERS_BY",
    ): _OWN_CLIENT,
    ("CONCURRENT_CONNECTIONS", "CONNECTION_KEEPALIVE", "UPLOAD_TIMEOUT", "COMPRESSION_MAX"): _OWN_CLIENT,
    ("DOWNLOAD_FAIL_ON_DATALOSS",): "a reply that was cut off is never taken for a whole one",
    ("AUTOTHROTTLE_DEBUG",): "shiwake's host throttle does AutoThrottle's job, and has no such log",
    ("TWISTED_REACTOR",): "shiwake needs Twisted's asyncio reactor",
}
_REFUSED_FOR_SITES = _REFUSED | {
    (
        "DEPTH_PRIORITY",
        "REDIRECT_PRIORITY",
        "RETRY_PRIORITY",
    ): "the frontier orders listed sites; use SHIWAKE_LINK_POLICY",
    ("HTTPERROR_", "METAREFRESH_", "RETRY_EXCEPTIONS", "REFERRER_", "URLLENGTH_", "REDIRECT_HTTP", "COOKIES_DEBUG"): (
        "it is for a spider's own requests, and the frontier makes those for listed sites"
    ),
}
_COMPONENTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


def prepare_settings(settings: Settings, *, crawls_sites: bool = True) -> None:
    """Fill in the add-on's defaults, and refuse any setting that a crawl could not honour."""
    apply_defaults(settings, crawls_sites=crawls_sites)
    for name, (kind, least, most) in (_SITE_RANGES if crawls_sites else _RANGES).items():
        _check_number(name, settings[name], kind, least, most)
    for name in map(str, settings):
        _check_spelling(name)
        for starts, reason in (_REFUSED_FOR_SITES if crawls_sites else _REFUSED).items():
            if name.startswith(starts) and _is_changed(settings, name):
                raise ShiwakeError(f"{name} cannot be {settings[name]!r}: {reason}")
    _check_replaced(settings)
    _check_slots(settings)
    if not isinstance(level := settings["LOG_LEVEL"], int) and level not in logging.getLevelNamesMapping():
        raise ShiwakeError(f"LOG_LEVEL cannot be {level!r}: choose DEBUG, INFO, WARNING or ERROR")
    check_log_file(settings)
    for name in _COMPONENTS:
        _check_components(settings, name)
    for uri in settings.getdict("FEEDS"):
        _check_feed(str(uri))


def check_pipelines_load(settings: Settings) -> None:
    """For commands that write pages without a crawl."""
    _check_components(settings, "ITEM_PIPELINES")


def check_log_file(settings: Settings) -> None:
    if (log := settings["LOG_FILE"]) and not (Path(log).parent.is_dir() and _is_writable(Path(log))):
        raise ShiwakeError(f"cannot write the log {log}")


def _check_number(name: str, value: Any, kind: type, least: float, most: float) -> None:
    try:
        fits = least <= kind(value) <= most
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise ShiwakeError(f"{name} cannot be {value!r}: give a number from {least} to {most}")


def _is_changed(settings: Settings, name: str) -> bool:
    """From the default, for one of Scrapy's own. `-s` gives every value as text."""
    if name != "CONCURRENT_REQUESTS_PER_IP" and not hasattr(default_settings, name):
        return False
    if (settings.getpriority(name) or 0) <= SETTINGS_PRIORITIES["command"]:
        return False
    default = DEFAULTS.get(name, 0 if name.endswith("_PER_IP") else getattr(default_settings, name))
    if isinstance(default, bool):
        return str(settings[name]).lower() not in (("1", "true") if default else ("0", "false"))
    return str(settings[name] or "") != str(default or "")


def _check_replaced(settings: Settings) -> None:
    handlers = settings.getdict("DOWNLOAD_HANDLERS")
    given = {name: settings[name] for name in ("SCHEDULER", "DOWNLOADER") if settings.getpriority(name)}
    given |= {f"DOWNLOAD_HANDLERS for {scheme}": handlers[scheme] for scheme in ("http", "https") if scheme in handlers}
    for name, component in given.items():
        if not str(getattr(component, "__module__", component)).startswith("crawler.components."):
            raise ShiwakeError(f"{name} cannot be set: shiwake's own keeps the crawl polite and its progress safe")


def _check_slots(settings: Settings) -> None:
    try:
        slots = {host: dict(slot) for host, slot in settings.getdict("DOWNLOAD_SLOTS").items()}
    except (TypeError, ValueError):
        raise ShiwakeError('DOWNLOAD_SLOTS must be like {"example.org": {"delay": 5}}') from None
    for host, slot in slots.items():
        for name, value in slot.items():
            if name in ("delay", "jitter"):
                _check_number(f"the {name} of {host} in DOWNLOAD_SLOTS", value, float, 0, 86400)
            elif name != "concurrency":
                raise ShiwakeError(f"DOWNLOAD_SLOTS takes delay, jitter and concurrency, and {host} has {name}")
            elif value != 1:
                raise ShiwakeError(f"the concurrency of {host} in DOWNLOAD_SLOTS cannot be {value!r}: {_ONE_AT_A_TIME}")


def _check_spelling(name: str) -> None:
    """A user's pipeline may have settings of its own, so only near misses are refused."""
    if not hasattr(default_settings, name):
        if difflib.get_close_matches(name.upper().partition("_")[0], ["SHIWAKE"], 1, 0.75):
            if not name.startswith("SHIWAKE_"):
                raise ShiwakeError(f"there is no setting {name}; shiwake's own begin with SHIWAKE_")
        elif nearest := difflib.get_close_matches(name.upper(), _RANGES, 1, 0.9):
            raise ShiwakeError(f"there is no setting {name}; did you mean {nearest[0]}?")


def _check_components(settings: Settings, name: str) -> None:
    try:
        for component in build_component_list(settings.get_component_priority_dict_with_base(name)):
            load_object(component)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise ShiwakeError(f"cannot load {name}: {error}") from error


def _check_feed(uri: str) -> None:
    if "://" in uri or uri == "stdout:":
        return
    if not _is_writable(Path(uri)):
        raise ShiwakeError(f"cannot write the feed {uri}")


def _is_writable(path: Path) -> bool:
    refuse_database(path)
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    return nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)
