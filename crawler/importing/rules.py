"""Holding imported pages to the latest robots.txt, tdmrep.json and RSL licences that the archives or the store have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache

from crawler.importing.captures import Captures, licence_text
from crawler.politeness.mining_rules import Reservations, RobotsSignals, licence_urls
from crawler.politeness.page_terms import may_have_licence, wishes_in
from crawler.politeness.robots import DISALLOWED, MOST_BYTES, Rules, robots_text
from crawler.politeness.site_rules import rules_text
from pipelines.clock import now
from pipelines.corpus.offline_analysis import as_fetched
from pipelines.db import bodies
from pipelines.db.block_list import BlockList
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, RawResponse, RulesFile, UrlRecord
from pipelines.formats.incoming import IncomingPage, IncomingRedirect
from pipelines.formats.readers.warc import is_rules_file
from pipelines.net.opt_outs import UNLICENSED
from pipelines.net.rsl import Licence
from pipelines.net.rules_paths import ROBOTS, TDMREP
from pipelines.net.urls import split, url_key

_MOST_HOPS = 5
# A crawl must not take an archive's word for what a site allows today.
_STALE_SECONDS = 25 * 3600


class KnownRules:
    """Says whether an imported page is disallowed or has opted out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed = lru_cache(1000)(_parsed)
        self._licence = lru_cache(100)(self._parsed_licence)
        self.files: set[str] = set()
        """The keys of the captures that are rules and not pages."""
        self.concern_stored_pages = self._has_new_licence = False

    def learn(self, captures: Captures, redirects: Mapping[str, IncomingRedirect]) -> None:
        (blocked := BlockList()).reload(self._store)
        for key in filter(is_rules_file, {*captures.urls(), *redirects}):
            chain = _chain(key, redirects)
            found = [
                next(((page, text) for page in captures.of(hop) if (text := _text(key, page))), None) for hop in chain
            ]
            self.files |= {key, *(hop for hop, each in zip(chain, found, strict=True) if each)}
            if any(found) and split(key).host not in blocked:
                self._keep(key, *max(filter(None, found), key=lambda each: each[0].fetched_at or ""))
        self.files |= captures.licences
        for key in {*captures.licences, *redirects} if captures.licences else ():
            hops = (hop for hop in _chain(key, redirects) if hop in captures.licences)
            held = ((page, text) for hop in hops for page in captures.of(hop) if (text := licence_text(page.body)))
            if not is_rules_file(key) and split(key).host not in blocked and (best := next(held, None)):
                self._keep(redirects[key].url if key in redirects else best[0].url, *best)
        self._licence.cache_clear()

    def refusals(self, urls: Sequence[str]) -> list[tuple[Outcome, str] | None]:
        """For many at once, since a query for each site would cost more than reading its page."""
        origins = [split(url_key(url)).origin for url in urls]
        texts = {row.key: row.text for row in self._store.find(RulesFile, {"origin": set(origins)})}
        return [
            self._refusal(url, *self._parsed(texts.get(origin + ROBOTS, ""), texts.get(origin + TDMREP, "")))
            for url, origin in zip(urls, origins, strict=True)
        ]

    def _refusal(
        self, url: str, rules: Rules | None, signals: RobotsSignals, reservations: Reservations
    ) -> tuple[Outcome, str] | None:
        if rules and not rules.allows(url):
            return Outcome.DISALLOWED, DISALLOWED
        opt_out = signals.opt_out(url) or reservations.opt_out(url) or self._licence_opt_out(url, signals.licences)
        return (Outcome.OPTED_OUT, opt_out) if opt_out else None

    def linked_opt_out(self, page: IncomingPage) -> str:
        """By a licence that the page or its headers link to."""
        fetched = as_fetched(page)
        return self._licence_opt_out(page.url, wishes_in(fetched).licences) if may_have_licence(fetched) else ""

    def unlicensed_in_store(self) -> Iterator[str]:
        """The keys of the pages that link to a licence which came after them, and refuses."""
        for responses in self._store.batches(RawResponse, 200) if self._has_new_licence else ():
            for raw in responses:
                if self.linked_opt_out(IncomingPage("", raw.key, raw.headers, bodies.unpack(raw.body))):
                    yield raw.key

    def _licence_opt_out(self, url: str, addresses: Iterable[str]) -> str:
        licences = filter(None, map(self._licence, licence_urls(addresses, url)))
        return UNLICENSED if any(licence.refuses(url) for licence in licences) else ""

    def _parsed_licence(self, url: str) -> Licence | None:
        return Licence(file.text) if (file := self._store.one(RulesFile, url)) else None

    def _keep(self, key: str, page: IncomingPage, text: str) -> None:
        """In the store, since archives often come with their rules in files of their own."""
        captured = datetime.fromisoformat(page.fetched_at).timestamp() if page.fetched_at else 0
        known, origin = self._store.one(RulesFile, key), split(key).origin
        if known and (known.fetched_at >= captured or known.text == text):
            return
        # Any site may name a licence.
        covered = {"origin": origin} if is_rules_file(key) else {}
        has_pages = self._store.has(UrlRecord, {"outcome": Outcome.STORED, **covered})
        self._has_new_licence |= has_pages and not covered
        self._store.write([RulesFile(key, origin, text, min(captured, now() - _STALE_SECONDS), has_pages)])
        self.concern_stored_pages |= has_pages


def _parsed(robots: str, reserved: str) -> tuple[Rules | None, RobotsSignals, Reservations]:
    return Rules(robots) if robots else None, RobotsSignals(robots), Reservations(reserved or "[]")


def _chain(key: str, redirects: Mapping[str, IncomingRedirect]) -> list[str]:
    chain = [key]
    while chain[-1] in redirects and len(chain) <= _MOST_HOPS:
        chain.append(url_key(redirects[chain[-1]].target))
    return chain


def _text(key: str, page: IncomingPage) -> str:
    """Empty for a page that a site gives in place of any file that it lacks."""
    if key.endswith(TDMREP):
        return text if "tdm-reservation" in (text := rules_text(page.body)) else ""
    text = robots_text(page.body[:MOST_BYTES])
    return "" if text.lstrip().startswith("<") and "user-agent" not in text.lower() else text
