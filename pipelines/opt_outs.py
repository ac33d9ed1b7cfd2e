"""What a page's own headers and meta tags ask of crawlers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

PRODUCT = "shiwake"
SIGNALS = ("Content-Signal", "Content-Usage")

Pairs = Iterable[tuple[str, str]]
# These take a value after a colon, and so look like an agent's name.
_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT = re.compile(r"\s*([a-z*][\w*./-]*)\s*:(.*)", re.S)
_SETTING = re.compile(rf"(?:{'|'.join(_WITH_VALUE)})\s*:\s*\S*")
_PREFERENCE = re.compile(r"([\w-]+)\s*=\s*\"?(yes|no|y|n)\b")
# The narrowest that is stated decides; the last three are from earlier drafts of Content-Usage.
_TRAINING_KEYS = ("ai-train", "train-ai", "tdm", "bots", "all")


@dataclass(frozen=True, slots=True)
class Wishes:
    """The first two give the rule that says so, or are empty."""

    no_mining: str = ""
    no_index: str = ""
    no_follow: bool = False

    @property
    def opt_out(self) -> str:
        return self.no_mining or self.no_index


def wishes_of(headers: Pairs, meta: Pairs) -> Wishes:
    no_mining, no_index, no_follow = "", "", False
    for place, pairs in (("header", headers), ("meta tag", meta)):
        for name, value in pairs:
            name = name.strip().lower()
            if name in ("robots", "x-robots-tag", PRODUCT):
                words = set(_directives(value.lower()))
                no_follow = no_follow or bool(words & {"nofollow", "none"})
                if words & {"noindex", "none"}:
                    no_index = f"noindex in its {name} {place}"
                if "noai" in words:
                    no_mining = f"noai in its {name} {place}"
            elif name == "tdm-reservation" and value.strip() == "1":
                no_mining = f"its {name} {place} reserves mining rights"
            elif name.title() in SIGNALS and training_allowed(value) is False:
                no_mining = f"its {name.title()} {place} forbids training"
    return Wishes(no_mining, no_index, no_follow)


def training_allowed(preferences: str) -> bool | None:
    stated = dict(_PREFERENCE.findall(preferences[:1000].lower()))
    return next((stated[key].startswith("y") for key in _TRAINING_KEYS if key in stated), None)


def _directives(value: str) -> Iterator[str]:
    """An agent's name holds for what follows it, up to the next name."""
    for_us = True
    for part in re.split("[,;]", value):
        if (named := _AGENT.fullmatch(part)) and named[1] not in _WITH_VALUE:
            for_us, part = named[1].partition("/")[0] in (PRODUCT, "*", "robots"), named[2]
        if for_us:
            yield from _SETTING.sub(" ", part).split()
