"""Opt-outs from text mining that a site declares for many pages at once."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

import msgspec

from crawler.manners.robots import Rules
from pipelines.opt_outs import SIGNALS, training_allowed
from pipelines.urls import split

_MOST_RESERVATIONS = 5000
_PATH_AND_VALUE = re.compile(r"(?:([/*]\S*)\s*)?(.*)")


class RobotsSignals:
    """`Content-Signal` and `Content-Usage` lines. They share robots.txt's groups and longest-match rule."""

    def __init__(self, text: str) -> None:
        lowered = text.lower()
        self._rules = {name: Rules(_as_rules(text, name)) for name in SIGNALS if name.lower() in lowered}

    def opt_out(self, url: str) -> str:
        refusing = (name for name, rules in self._rules.items() if not rules.allows(url))
        return next((f"{name} in robots.txt forbids training" for name in refusing), "")


def _as_rules(text: str, signal: str) -> str:
    # A signal above the first group is meant for everybody.
    lines = ["User-agent: *", "Disallow:"]
    for line in text.splitlines():
        name, colon, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if name.lower() == "user-agent":
            lines.append(line)
        elif name.lower() == signal.lower() and (match := _PATH_AND_VALUE.fullmatch(value)):
            allowed = training_allowed(match[2])
            lines.append("Disallow:" if allowed is None else f"{'Allow' if allowed else 'Disallow'}: {match[1] or '/'}")
        elif colon and name.lower() != "sitemap":
            lines.append("Disallow:")
    return "\n".join(lines)


class Reservations:
    """`/.well-known/tdmrep.json`: the first rule whose location matches decides."""

    def __init__(self, text: str) -> None:
        try:
            rules = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            rules = []
        self._rules = [
            (_pattern(rule["location"]), str(rule.get("tdm-reservation")) in ("1", "True"))
            for rule in (rules if isinstance(rules, list) else [rules])[:_MOST_RESERVATIONS]
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def opt_out(self, url: str) -> str:
        _, _, path, query = split(url)
        address = unquote(f"{path}?{query}" if query else path)
        reserved = next((reserved for pattern, reserved in self._rules if fnmatchcase(address, pattern)), False)
        return "tdmrep.json reserves mining rights" if reserved else ""


def _pattern(location: str) -> str:
    pattern = re.sub(r"[?\[]", r"[\g<0>]", unquote(location))
    pattern = pattern if pattern.startswith(("/", "*")) else f"/{pattern}"
    return pattern.removesuffix("$") if pattern.endswith("$") else f"{pattern}*"
