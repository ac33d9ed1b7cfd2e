"""The unvisited links of stored pages, in order of promise."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from crawler.focus.link_scores import LinkScores
from crawler.frontier import candidates
from crawler.frontier.link_rules import LinkRules
from pipelines.analysis import Analyser
from pipelines.corpus.stored_pages import as_incoming
from pipelines.db.contract import Store
from pipelines.db.tables import Page, PageLinks, PageVector, RawResponse, UrlRecord
from pipelines.net.sites import site_of
from pipelines.net.urls import split
from pipelines.text.anchors import anchor_texts
from pipelines.text.content import Link

_EXTENSION, _SEPARATORS = re.compile(r"\.\w{2,5}$"), re.compile(r"[\W_]+")
_MOST_WORDS = 30


@dataclass(slots=True)
class _Entry:
    link: Link
    found_on: UrlRecord
    words: tuple[str, ...] = ()


class LinkPool:
    def __init__(self, store: Store, rules: LinkRules) -> None:
        self._store, self._rules = store, rules
        self._tokenizer = Analyser(rules.options).tokenizer
        self._scores = LinkScores()
        self._open: dict[str, _Entry] = {}
        self._closed: set[str] = set()

    def __len__(self) -> int:
        return len(self._open)

    def read(self, relevance: Mapping[str, float]) -> None:
        """Learn from these stored pages, and take in their links."""
        store = self._store
        records, vectors, rows = (
            store.get(UrlRecord, relevance),
            store.get(PageVector, relevance),
            store.get(PageLinks, relevance),
        )
        links = {key: [link.unpack() for link in row.links] for key, row in rows.items()}
        new = {link.key for each in links.values() for link in each} - self._open.keys() - self._closed
        self._closed |= {key for key, known in store.get(UrlRecord, new).items() if not candidates.may_choose(known)}
        for key in (key for key in relevance if key in records and key in vectors and key in links):
            record, vector = records[key], vectors[key]
            allowed = [
                link
                for link in links[key]
                if link.key not in self._closed and not self._rules.refuse_link(record.url, link)
            ]
            terms = dict(zip(vector.terms, vector.weights, strict=True))
            self._scores.learn(key, relevance[key], terms, _places(key), (link.key for link in links[key]))
            anchors = self._anchors(key) if allowed else {}
            for link in allowed:
                self._add(link, record, anchors.get(link.key, ""))

    def best(self, count: int) -> list[str]:
        return self._scores.best(count)

    def take(self, key: str) -> UrlRecord:
        """Remove a link, and give its candidate for the frontier."""
        entry = self._open.pop(key)
        self._closed.add(key)
        self._scores.close(key)
        return candidates.for_chosen_link(entry.found_on, entry.link)

    def _add(self, link: Link, page: UrlRecord, anchor: str) -> None:
        if not (entry := self._open.get(link.key)):
            entry = self._open[link.key] = _Entry(link, page)
            self._scores.open(link.key, _places(link.key))
            anchor += f"\n{_address_words(link.key)}"
        if len(entry.words) < _MOST_WORDS:
            words = [word for word in dict.fromkeys(self._tokenizer.terms(anchor)) if word not in entry.words]
            entry.words += tuple(words)
            self._scores.describe(link.key, words)

    def _anchors(self, key: str) -> dict[str, str]:
        page, response = self._store.one(Page, key), self._store.one(RawResponse, key)
        if not page or not response:
            return {}
        source = as_incoming(page, response)
        return anchor_texts(source.body, source.url, source.content_type)


def _places(key: str) -> list[str]:
    site = site_of(key)
    return [site, f"{site} {split(key).path.rpartition('/')[0]}"]


def _address_words(key: str) -> str:
    _, _, path, query = split(key)
    return _SEPARATORS.sub(" ", unquote(f"{_EXTENSION.sub('', path)} {query}"))
