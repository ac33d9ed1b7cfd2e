"""Checks on those of Scrapy's own settings that a crawl reads, so that a bad one is refused before it starts."""

import difflib
import logging
import os
from pathlib import Path

from scrapy.settings import Settings, default_settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from classifiers.errors import ShiwakeError
from pipelines.formats.output import refuse_database

_RANGES = {
    "DOWNLOAD_DELAY": (float, 0, 86400),
    "DOWNLOAD_TIMEOUT": (float, 0.1, 3600),
    # One MongoDB document holds 16 MB, and text can be three times its source.
    "DOWNLOAD_MAXSIZE": (int, 1024, 5 * 2**20),
    "CONCURRENT_REQUESTS": (int, 1, 10_000),
    "REDIRECT_MAX_TIMES": (int, 0, 30),
}
_REPLACED = {
    "JOBDIR": "the store keeps the crawl's state, and the same command resumes it",
    "DEPTH_LIMIT": "use -a depth=N",
    "USER_AGENT": "shiwake always names itself; add your address with SHIWAKE_CONTACT",
    "AUTOTHROTTLE_ENABLED": "slow hosts get longer rests already",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "a host gets one request at a time",
}
_COMPONENTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


def check_scrapy_settings(settings: Settings) -> None:
    for name, (kind, least, most) in _RANGES.items():
        try:
            fits = least <= kind(settings[name]) <= most
        except (TypeError, ValueError):
            fits = False
        if not fits:
            raise ShiwakeError(f"{name} cannot be {settings[name]!r}: give a number from {least} to {most}")
    for name, instead in _REPLACED.items():
        if settings.getpriority(name) and settings[name] != getattr(default_settings, name):
            raise ShiwakeError(f"{name} has no effect here: {instead}")
    if settings.getpriority("ROBOTSTXT_OBEY") and str(settings["ROBOTSTXT_OBEY"]).lower() in ("0", "false"):
        raise ShiwakeError("ROBOTSTXT_OBEY cannot be switched off")
    if not isinstance(level := settings["LOG_LEVEL"], int) and level not in logging.getLevelNamesMapping():
        raise ShiwakeError(f"LOG_LEVEL cannot be {level!r}: choose DEBUG, INFO, WARNING or ERROR")
    check_log_file(settings)
    for name in settings:
        _check_spelling(str(name))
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
