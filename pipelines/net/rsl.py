"""Whether a Really Simple Licensing (RSL 1.0) document lets a page be used for training."""

import re

from parsel import Selector

from pipelines.net.path_rules import PathRules

# `train-ai` is the name in the standard's own templates.
_TRAINING = frozenset({"all", "ai-all", "ai-train", "train-ai"})
_FREE = ("", "free", "attribution")
_SCOPE = re.compile(r"(?:(?:https?:)?//(?:www\.)?([^/:]*)[^/]*)?(.*)", re.I | re.S)
_WRAPPING = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^<>\[]*>|<!\[CDATA\[|\]\]>", re.I)
# Those templates also have typographic quotes, and sites copy them.
_QUOTES = str.maketrans("“”", '""')


class Licence:
    """From an RSL document, or a feed that holds RSL's elements."""

    def __init__(self, text: str) -> None:
        xml = _WRAPPING.sub("", text).translate(_QUOTES)
        document = Selector(text=f"<all>{xml}</all>", type="xml", huge_tree=False)
        contents = [each for each in _named(document, "content", "//") if _named(each, "license")]
        self.is_valid = bool(contents or _named(document, "rsl", "//"))
        self._scopes = [(each.attrib.get("url", "").strip(), _grants_training(each)) for each in contents]
        self._by_host: dict[str, PathRules] = {}

    def refuses(self, url: str) -> bool:
        """A scope with no address is whatever the licence is attached to. With no `url`, every scope counts."""
        if any(not grants and not (scope and url) for scope, grants in self._scopes):
            return True
        host = _host_and_path(url)[0]
        if host not in self._by_host:
            scopes = ((*_host_and_path(scope), grants) for scope, grants in self._scopes if scope)
            self._by_host = {host: PathRules((path, grants) for named, path, grants in scopes if named in ("", host))}
        return bool(url) and self._by_host[host].refuses(url)


def _grants_training(content: Selector) -> bool:
    """Its licences are alternatives, but a prohibition in any of them wins. A licence server is never asked."""
    licences = _named(content, "license")
    is_prohibited = any(_TRAINING & _terms(each, "prohibits").get("usage", set()) for each in licences)
    return not is_prohibited and not content.attrib.get("server") and any(map(_is_open, licences))


def _is_open(licence: Selector) -> bool:
    """shiwake cannot pay, and does not know who runs it or where."""
    permits, prohibits = _terms(licence, "permits"), _terms(licence, "prohibits")
    is_free = all(each.attrib.get("type", "").strip().lower() in _FREE for each in _named(licence, "payment"))
    is_for_all = (permits.keys() | prohibits.keys()) <= {"usage"}
    return is_free and is_for_all and bool(_TRAINING & permits.get("usage", _TRAINING))


def _terms(licence: Selector, name: str) -> dict[str, set[str]]:
    terms: dict[str, set[str]] = {}
    for each in _named(licence, name):
        words = each.xpath("string()").get("").lower().replace(",", " ").split()
        terms.setdefault(each.attrib.get("type", "usage").strip().lower(), set()).update(words)
    return terms


def _named(parent: Selector, name: str, axis: str = "") -> list[Selector]:
    """In any namespace, or under a prefix that was never declared."""
    return list(parent.xpath(f"{axis}*[local-name() = $name or substring-after(name(), ':') = $name]", name=name))


def _host_and_path(address: str) -> tuple[str, str]:
    host, path = match.groups("") if (match := _SCOPE.fullmatch(address)) else ("", "")
    return host.lower(), path if path.startswith(("/", "*")) else f"/{path}"
