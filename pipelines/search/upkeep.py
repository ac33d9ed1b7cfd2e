"""Bringing the search index into line with the pages. It is made on first use, so a crawl pays nothing for it."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import msgspec

from pipelines.analysis import analyser_for
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import REVISION, Fact
from pipelines.db.tables import Digest, Indexed, Page, PageTerms, PageVector, TermCount
from pipelines.duplicates import Originals, unusable
from pipelines.options import Options
from pipelines.remembered import ANALYSIS
from pipelines.text.compounds import compounds
from pipelines.workers.parallel import batched, map_batches

_NOT_IN_TERMS = re.compile(r'[\s",\[\]\\\x00-\x1f\x7f]')
_FEW_PAGES = 2000


class IndexState(msgspec.Struct, frozen=True):
    revision: str
    analysis: str
    pages: int = 0
    words: int = 0
    being_updated: str = ""
    """Set while the counts of terms may be out of step."""


STATE = Fact("search_index", IndexState)


@lru_cache(2**16)
def index_form(term: str) -> str:
    """Without the characters at which SQLite's index would cut it."""
    return _NOT_IN_TERMS.sub("_", term)


def lot_of(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=6).digest())


def refresh_index(store: Store, options: Options, progress: Callable[[int, int], None]) -> IndexState:
    """Only sound pages are indexed: no junk, no duplicates and no empty ones."""
    state, wanted = STATE.read(store), IndexState(REVISION.read(store) or "", ANALYSIS.read(store) or "")
    if state and not state.being_updated and (state.revision, state.analysis) == (wanted.revision, wanted.analysis):
        return state
    store.write([STATE.row(msgspec.structs.replace(wanted, being_updated=secrets.token_hex(8)))])
    if not state or state.analysis != wanted.analysis:
        store.write([Delete(Indexed, {}), Delete(PageTerms, {})])
    recount = not state or bool(state.being_updated) or state.analysis != wanted.analysis

    sound = dict(_sound_pages(store))
    indexed = {row.key: row for rows in store.batches(Indexed, 5000) for row in rows}
    outdated = [key for key, row in indexed.items() if sound.get(key) != row.digest]
    change: Counter[str] = Counter()
    for keys in batched(outdated, 500):
        change.subtract(Counter(term for row in store.get(PageTerms, keys).values() for term in row.terms))
        store.write([Delete(PageTerms, {"key": keys}), Delete(Indexed, {"key": keys})])
    for key in outdated:
        del indexed[key]

    missing, done = sorted(sound.keys() - indexed.keys()), 0
    for rows in _analysed(store, options, missing):
        marks = [Indexed(row.key, sound[row.key], row.length, lot_of(row.key)) for row in rows]
        store.write([*rows, *marks])
        indexed.update((mark.key, mark) for mark in marks)
        for row in rows:
            change.update(row.terms)
        progress(done := done + len(rows), len(missing))

    if recount:
        store.write([Delete(TermCount, {})])
        if len(indexed) != done:
            change = Counter(term for rows in store.batches(PageTerms, 500) for row in rows for term in row.terms)
    _add_counts(store, change)
    state = msgspec.structs.replace(wanted, pages=len(indexed), words=sum(row.length for row in indexed.values()))
    store.write([STATE.row(state)])
    return state


def _sound_pages(store: Store) -> Iterator[tuple[str, str]]:
    Originals(store)
    for rows in store.batches(Digest, 2000):
        left_out = unusable(store, rows)
        yield from ((row.key, row.digest) for row in rows if row.digest and row.key not in left_out)


def _analysed(store: Store, options: Options, keys: Sequence[str]) -> Iterator[list[PageTerms]]:
    def batches() -> Iterator[list[tuple[Page, PageVector]]]:
        for some in batched(keys, 200):
            vectors = store.get(PageVector, some)
            yield [(page, vectors[key]) for key, page in store.get(Page, some).items() if key in vectors]

    if len(keys) < _FEW_PAGES:
        return (_terms_of(options, batch) for batch in batches())
    results = map_batches(_terms_of, options, batches(), timed=False)
    return ([row for _, row in batch if isinstance(row, PageTerms)] for batch in results)


def _terms_of(options: Options, pages: Sequence[tuple[Page, PageVector]]) -> list[PageTerms]:
    tokenizer = analyser_for(msgspec.msgpack.encode(options)).tokenizer
    return [
        page_terms(
            page.key,
            page.site,
            zip(vector.terms, vector.counts, strict=True),
            compounds(f"{page.title}\n{page.text}", tokenizer),
        )
        for page, vector in pages
    ]


def page_terms(key: str, site: str, words: Iterable[tuple[str, int]], runs: Iterable[tuple[str, ...]]) -> PageTerms:
    counts = {index_form(term): count for term, count in words}
    length, alone = sum(counts.values()), dict(counts)
    for parts, count in Counter(runs).most_common(10_000):
        compound = index_form("".join(parts))
        counts[compound], alone[compound] = counts.get(compound, 0) + count, alone.get(compound, 0) + count
        for part in parts:
            if part in alone:
                alone[part] = max(alone[part] - count, 0)
    return PageTerms(key, site, length, tuple(counts), tuple(counts.values()), tuple(alone.values()))


def _add_counts(store: Store, change: Counter[str]) -> None:
    for terms in batched(sorted(term for term, by in change.items() if by), 20_000):
        before = store.get(TermCount, terms)
        after = {term: change[term] + (before[term].pages if term in before else 0) for term in terms}
        gone = [term for term, pages in after.items() if pages <= 0]
        store.write(
            [*(TermCount(term, pages) for term, pages in after.items() if pages > 0), Delete(TermCount, {"key": gone})]
        )


def forget_removed(store: Store, options: Options) -> None:
    """What has opted out must not stay in an index until somebody next searches."""
    if STATE.read(store):
        refresh_index(store, options, lambda done, total: None)
