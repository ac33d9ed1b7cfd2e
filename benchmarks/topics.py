"""How well `unusual` and `images` tell the pages on a keyword's subject from those that merely mention it.

    OMP_NUM_THREADS=1 python benchmarks/topics.py CORPUS.jsonl.xz KEYWORDS.json [--folder FOLDER] [--each]

KEYWORDS maps each keyword to a part of a category's path, as in {"loan": "Banking"}. A page is on the subject when it,
or failing that its site, is labelled so. The corpus is imported without its labels.
"""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.db.tables import Page
from pipelines.images.ranking import rank_images
from pipelines.remembered import options_for
from pipelines.search.index import SearchIndex
from pipelines.search.prominence import prominence
from pipelines.stores.opening import open_store
from pipelines.text.content import Image
from pipelines.unusual.query import METHODS, Query
from pipelines.unusual.ranking import find_unusual

SHIWAKE = Path(sys.executable).with_name("shiwake")
ALL = 10**9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("keywords", type=Path)
    parser.add_argument("--folder", type=Path, help="keep the store here, for further runs on the same corpus")
    parser.add_argument("--each", action="store_true", help="also print each keyword's figures")
    arguments = parser.parse_args()
    with (lzma.open if arguments.corpus.suffix == ".xz" else open)(arguments.corpus, "rb") as file:
        rows = [json.loads(line) for line in file]
    labels, has_html = labels_by_url(rows), any("html" in row for row in rows)

    figures: defaultdict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_store(imported(rows, arguments.folder or Path(scratch))) as store,
    ):
        index = SearchIndex(store, options_for(store, {}))
        for keyword, category in json.loads(arguments.keywords.read_bytes()).items():
            on_subject = {url for url, paths in labels.items() if any(category in path for path in paths)}
            measured = dict(measure(index, keyword, on_subject, has_html))
            for name, figure in measured.items():
                figures[name].append(figure)
            if arguments.each:
                print(keyword, *(f"{name} {figure:.3f}" for name, figure in measured.items()), sep="; ")
    for name, values in figures.items():
        error = stdev(values) / len(values) ** 0.5 if len(values) > 1 else 0
        print(f"{name:<46}{mean(values):.3f} ± {error:.3f} over {len(values)} keywords")


def labels_by_url(rows: list[dict[str, Any]]) -> dict[str, list[str]]:
    sites = {row["site"]: row["labels"] for row in rows if row.get("site") and row.get("labels")}
    return {row["url"]: list(map("/".join, row.get("labels") or sites.get(row.get("site"), ()))) for row in rows}


def imported(rows: list[dict[str, Any]], folder: Path) -> str:
    if not (store := folder.resolve() / "shiwake.db").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "pages.jsonl").open("w") as file:
            for row in rows:
                print(
                    json.dumps({key: row[key] for key in row.keys() & {"url", "site", "title", "text", "html"}}),
                    file=file,
                )
        subprocess.run([SHIWAKE, "import", "pages.jsonl", "-s", f"SHIWAKE_STORE={store}"], cwd=folder, check=True)
    return str(store)


def measure(index: SearchIndex, keyword: str, on_subject: set[str], has_html: bool) -> Iterator[tuple[str, float]]:
    terms = index.keywords(keyword)
    hits = index.pages(index.matching(terms))
    pages = index.store.get(Page, hits).values()
    bm25 = {page.url: prominence(hits[page.key], terms, index.mean_length) for page in pages}
    if not (off_subject := bm25.keys() - on_subject) or not bm25.keys() & on_subject:
        print(f"left out {keyword!r}: it needs hits both on and off the subject", file=sys.stderr)
        return
    for method in METHODS:
        ranked = find_unusual(index, Query(keyword, method=method, limit=ALL)).pages
        scores = by_position((row.url for row in ranked), bm25)
        yield f"unusual, {method}: AUC", auc(scores, off_subject)
        yield f"unusual, {method}: share called so", mean(row.unusual for row in ranked)
    yield "least BM25: AUC", auc({url: -weight for url, weight in bm25.items()}, off_subject)

    # In a corpus of plain text, each page is given one picture. In HTML, a JPEG is taken for a photograph.
    results = None if has_html else [(page, Image(f"{number}.jpg", "")) for number, page in enumerate(pages)]
    pictured = {page.url for page in pages if results or any(map(is_jpeg, page.images))}
    if pictured & on_subject:
        images = rank_images(index, keyword, results=results).images
        scores = by_position((each.page for each in images), pictured)
        yield "images: average precision", average_precision(scores, on_subject)
        yield "most BM25: average precision", average_precision({url: bm25[url] for url in pictured}, on_subject)


def is_jpeg(image: Image) -> bool:
    return image.url.partition("?")[0].lower().endswith((".jpg", ".jpeg"))


def by_position(ranked: Iterable[str], urls: Iterable[str]) -> dict[str, float]:
    """A page scores by where it first appears. Those that never do tie for last."""
    positions = {url: position for position, url in enumerate(dict.fromkeys(ranked))}
    return {url: -positions.get(url, ALL) for url in urls}


def split(scores: Mapping[str, float], wanted: Collection[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    values, is_wanted = np.array(list(scores.values()), np.float64), np.array([url in wanted for url in scores])
    return values[is_wanted, None], values[~is_wanted]


def auc(scores: Mapping[str, float], wanted: Collection[str]) -> float:
    right, wrong = split(scores, wanted)
    return float((np.sign(right - wrong).mean() + 1) / 2)


def average_precision(scores: Mapping[str, float], wanted: Collection[str]) -> float:
    right, wrong = split(scores, wanted)
    found = (right <= right.T).sum(1)
    return float((found / (found + (right <= wrong).sum(1))).mean())


if __name__ == "__main__":
    main()
