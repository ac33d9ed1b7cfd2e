"""What a page's own headers and meta tags ask of crawlers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pipelines.net.rules_paths import RSL_TYPE

PRODUCT = "shiwake"
SIGNALS = ("Content-Signal", "Content-Usage")
UNLICENSED = "its RSL licence does not allow training"

Pairs = Iterable[tuple[str, str]]
# These take a value after a colon, and so look like an agent's name.
_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT = re.compile(r"\s*([a-z*][\w*./-]*)\s*:(.*)", re.S)
_SETTING = re.compile(rf"(?:{'|'.join(_WITH_VALUE)})\s*:\s*\S*")
_PREFERENCE = re.compile(r"(?<![\w-])([\w-]++)\s*+=\s*+\"?(yes|no|y|n)\b")
# The narrowest that is stated decides; the wider ones are from earlier drafts of Content-Usage.
_TRAINING_KEYS = (("ai-train", "train-ai"), ("ai",), ("tdm", "bots", "all"))
_NO_COPY = ("noindex", "none", "noarchive", "nocache")
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_LICENCE_RELATION = re.compile(r";\s*rel\s*=[^;]*\blicense\b", re.I)


@dataclass(frozen=True, slots=True)
class Wishes:
    """A page's robots directives. The first two fields give the rule that applies, or are empty."""

    no_mining: str = ""
    no_index: str = ""
    no_follow: bool = False
    licences: tuple[str, ...] = ()
    """The addresses of the RSL licences that it links to, which may refuse too."""

    @property
    def opt_out(self) -> str:
        return self.no_mining or self.no_index


def wishes_of(headers: Pairs, meta: Pairs, url: str = "") -> Wishes:
    """Without the page's `url`, a licence inside it counts whichever paths it is for."""
    licences: list[str] = []
    no_mining, no_index, no_follow = "", "", False
    for place, pairs in (("header", headers), ("meta tag", meta)):
        for name, value in pairs:
            name = name.strip().lower()
            if name in ("robots", "x-robots-tag", PRODUCT):
                words = set(_directives(value.lower()))
                no_follow = no_follow or bool(words & {"nofollow", "none"})
                if word := next((each for each in _NO_COPY if each in words), ""):
                    no_index = f"{'noindex' if word == 'none' else word} in its {name} {place}"
                if "noai" in words:
                    no_mining = f"noai in its {name} {place}"
            elif name == "tdm-reservation" and "1" in value.replace(",", " ").split():
                no_mining = f"its {name} {place} reserves mining rights"
            elif name.title() in SIGNALS and training_allowed(value) is False:
                no_mining = f"its {name.title()} {place} forbids training"
            elif name == "link":
                licences += _licence_links(value)
            elif name == RSL_TYPE and _licence_refuses(value, url):
                no_mining = UNLICENSED
    return Wishes(no_mining, no_index, no_follow, tuple(licences))


def training_allowed(preferences: str) -> bool | None:
    """None where nothing is said of training. Of two statements that are equally narrow, the refusal wins."""
    stated = _PREFERENCE.findall(preferences.lower())
    by_width = ([value.startswith("y") for key, value in stated if key in keys] for keys in _TRAINING_KEYS)
    return next((all(answers) for answers in by_width if answers), None)


def _licence_links(header: str) -> list[str]:
    links = _LINK.findall(header)
    return [url.strip() for url, rest in links if RSL_TYPE in rest.lower() and _LICENCE_RELATION.search(rest)]


def _licence_refuses(document: str, url: str) -> bool:
    # Few pages hold a licence, so few workers need an XML parser.
    from pipelines.net.rsl import Licence

    return Licence(document).refuses(url)


def _directives(value: str) -> Iterator[str]:
    """An agent's name holds for what follows it, up to the next name."""
    for_us = True
    for part in re.split("[,;]", value):
        if (named := _AGENT.fullmatch(part)) and named[1] not in _WITH_VALUE:
            for_us, part = named[1].partition("/")[0] in (PRODUCT, "*", "robots"), named[2]
        if for_us:
            yield from _SETTING.sub(" ", part).split()
