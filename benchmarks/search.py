"""Recall, ranking and speed of the search for strings.

    python benchmarks/search.py CORPUS [--fold 4] [--mongo mongodb://...]
    python benchmarks/search.py --store FILE_OR_URL --queries WORD...

CORPUS is JSON Lines with `title`, `text` and `fold`. Queries come from the pages of one fold, and are also put to
the stores' own indexes. --store times each query as the first search of a new process, and then to its last hit.
"""

import argparse
import json
import math
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from msgspec.structs import replace
from running import SHIWAKE, run, scratch_folder
from search_peers import Engine, fts5, mongo_text, sqlite_scan, term_index

from pipelines.db.connecting import connect
from pipelines.db.contract import Store
from pipelines.db.page_rows import signature_of
from pipelines.db.tables import Page
from pipelines.formats.incoming import open_input
from pipelines.net.urls import url_key
from pipelines.search.finding import find_pages
from pipelines.signatures.folding import fold
from pipelines.text.scripts import KANJI, KATAKANA

WORD = re.compile(rf"[{KANJI}]+|[{KATAKANA}]{{2,}}|[a-z]{{3,}}|\d{{2,}}")
QUERIES, SECONDS = 200, 0.5


def signatures(store: Store, pages: list[Page]) -> Engine:
    start = time.perf_counter()
    rows = list(map(signature_of, pages))
    store.write(rows)
    seconds, size = time.perf_counter() - start, sum(len(f"{row.key}{row.title}".encode()) + row.size for row in rows)
    return Engine("signatures", seconds, size, lambda word: find_pages(store, f'"{word}"').keys)


def engines(store: Store, pages: list[Page], mongo: str | None) -> Iterator[Engine]:
    yield signatures(store, pages)
    yield term_index(store)
    yield from (fts5(pages, "trigram"), fts5(pages, "unicode61"), sqlite_scan(pages))
    if mongo:
        yield from mongo_text(pages, mongo)


def recall(store: Store, pages: list[Page], asked: list[Page], mongo: str | None) -> None:
    """Against a scan of the folded text, for words drawn from the pages' vocabulary."""
    texts = {page.key: fold(f"{page.title}\n{page.text}") for page in pages}
    words = random.Random(0).sample(sorted({word for page in asked for word in WORD.findall(texts[page.key])}), QUERIES)
    truth = {word: {key for key, text in texts.items() if word in text} for word in words}
    print(f"{'':<22}{'recall':>8}{'all found':>11}{'µs a page':>11}{'bytes a page':>14}{'ms a query':>12}")
    for engine in engines(store, pages, mongo):
        start = time.perf_counter()
        shares = [len(held.intersection(engine.find(word))) / len(held) for word, held in truth.items()]
        print(
            f"{engine.name:<22}{statistics.mean(shares):8.1%}{shares.count(1) / QUERIES:11.1%}"
            f"{1e6 * engine.seconds / len(pages):11.0f}{engine.size / len(pages):14.0f}"
            f"{1000 * (time.perf_counter() - start) / QUERIES:12.1f}",
            flush=True,
        )


def ranking(store: Store, pages: list[Page], asked: list[Page]) -> None:
    """How high the page comes that a query was taken from. Only queries with five or more hits count."""
    counts = {page.key: Counter(WORD.findall(fold(page.text))) for page in pages}
    pages_with = Counter(word for each in counts.values() for word in each)

    def key_terms(page: Page) -> str:
        own = {word: count for word, count in counts[page.key].items() if word not in fold(page.title)}
        return " ".join(sorted(own, key=lambda word: -own[word] * math.log(len(pages) / pages_with[word]))[:2])

    def report(name: str, queries: dict[str, str]) -> None:
        hits = {key: find_pages(store, query).keys for key, query in queries.items() if query}
        hits = {key: keys for key, keys in hits.items() if key in keys and len(keys) >= 5}
        line = f"{name:<26}{len(hits):8}"
        for order in (list[str], sorted):
            ranks = [order(keys).index(key) + 1 for key, keys in hits.items()]
            line += f"{ranks.count(1) / len(ranks):12.1%}{statistics.mean(1 / rank for rank in ranks):7.3f}"
        print(line, flush=True)

    print(f"{'':<26}{'queries':>8}{'first':>12}{'MRR':>7}{'URL: first':>12}{'MRR':>7}")
    titles = {page.key: " ".join(re.findall(r"\w+", fold(page.title))) for page in asked}
    report("its title", titles)
    report("two key terms", {page.key: key_terms(page) for page in asked})
    untitled = [replace(page, title="") for page in pages]
    store.write([*map(signature_of, untitled), *untitled])
    report("its title, titles removed", titles)


def measure_corpus(corpus: Path, held_out: int, mongo: str | None) -> None:
    with open_input(str(corpus)) as file:
        keys = {url_key(row["url"]) for row in map(json.loads, file) if row["fold"] == held_out}
    with scratch_folder() as folder:
        run(folder, SHIWAKE, "import", corpus)
        with connect(str(folder / "shiwake.db")) as store:
            pages = store.find(Page, {}, ("key",))
            asked = [page for page in pages if page.key in keys]
            recall(store, pages, asked, mongo)
            ranking(store, pages, asked)


def first_search(location: str, query: str) -> str:
    line, start = f"{query:<20}", time.perf_counter()
    with connect(location) as store:
        for seconds in (SECONDS, math.inf):
            hits = find_pages(store, query, seconds)
            line += f"{time.perf_counter() - start:8.2f} s{len(hits.keys):8,}{' ' if hits.is_complete else '+'}"
            start = time.perf_counter()
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("corpus", type=Path, nargs="?")
    source.add_argument("--store")
    parser.add_argument("--fold", type=int, default=4)
    parser.add_argument("--mongo")
    parser.add_argument("--queries", nargs="+", default=["清水寺", "京都", "鯖", "1868", "jazz", "comets", "the"])
    arguments = parser.parse_args()
    if arguments.corpus:
        measure_corpus(arguments.corpus.resolve(), arguments.fold, arguments.mongo)
        return
    print(f"{'':<20}{f'given {SECONDS} s':>18}{'all hits':>19}")
    for query in arguments.queries:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(first_search, arguments.store, query).result(), flush=True)


if __name__ == "__main__":
    main()
