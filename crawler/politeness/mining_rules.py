"""Opt-outs from text mining that a site declares for many pages at once."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from urllib.parse import unquote

import msgspec

from crawler.politeness.robots_groups import Record, our_records, records
from pipelines.net.opt_outs import SIGNALS, training_allowed
from pipelines.net.path_rules import PathRules
from pipelines.net.urls import resolve, split

_MOST_RESERVATIONS, _MOST_LICENCES = 5000, 10
_MENTION = re.compile("content|licen", re.I)
_OBJECT = re.compile(r"\{[^{}]*\}")
_MEMBER = re.compile(r"""["']?(location|tdm-reservation)["']?\s*:\s*(?:["']([^"']*)|(\w+))""")
_PATH_AND_VALUE = re.compile(r"(?:([/*]\S*)\s*)?(.*)")


class RobotsSignals:
    """What robots.txt says of mining: its `Content-Signal` and `Content-Usage` lines, and the licences it names."""

    def __init__(self, text: str) -> None:
        ours = our_records(text) if _MENTION.search(text) else []
        stated = {name: [each.value for each in ours if each.field == name.lower()] for name in SIGNALS}
        self._rules = {name: PathRules(_preferences(values)) for name, values in stated.items() if values}
        # Sites put the line at the file's end, where it falls into the group of whichever agent came last.
        self.licences = (_licences(ours) or _licences(records(text))) if _MENTION.search(text) else []
        """Addresses as written."""

    def opt_out(self, url: str) -> str:
        refusing = (name for name, rules in self._rules.items() if rules.refuses(url))
        return next((f"{name} in robots.txt forbids training" for name in refusing), "")


def _preferences(values: list[str]) -> Iterator[tuple[str, bool]]:
    for match in filter(None, map(_PATH_AND_VALUE.fullmatch, values)):
        if (allowed := training_allowed(match[2])) is not None:
            yield match[1] or "/", allowed


def _licences(lines: Iterable[Record]) -> list[str]:
    return [each.value for each in lines if each.field == "license" and each.value.lower().startswith(("http", "/"))]


def licence_urls(addresses: Iterable[str], base: str) -> list[str]:
    return list(dict.fromkeys(url for each in addresses if (url := resolve(each, base))))[:_MOST_LICENCES]


class Reservations:
    """`/.well-known/tdmrep.json`: the first rule whose location matches decides."""

    def __init__(self, text: str) -> None:
        try:
            rules = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            # A stray comma, or a file that was cut off, is no change of mind.
            found = map(_MEMBER.findall, _OBJECT.findall(text.replace("\\/", "/")))
            rules = [{name: quoted or bare for name, quoted, bare in members} for members in found]
        self._rules = [
            (_pattern(rule["location"]), str(rule.get("tdm-reservation")).lower() in ("1", "1.0", "true"))
            for rule in (rules if isinstance(rules, list) else [rules])[:_MOST_RESERVATIONS]
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def __len__(self) -> int:
        return len(self._rules)

    def opt_out(self, url: str) -> str:
        _, _, path, query = split(url)
        address = unquote(f"{path}?{query}" if query else path)
        reserved = next((reserved for pattern, reserved in self._rules if fnmatchcase(address, pattern)), False)
        return "tdmrep.json reserves mining rights" if reserved else ""


def _pattern(location: str) -> str:
    pattern = re.sub(r"[?\[]", r"[\g<0>]", unquote(location))
    pattern = pattern if pattern.startswith(("/", "*")) else f"/{pattern}"
    return pattern.removesuffix("$") if pattern.endswith("$") else f"{pattern}*"
