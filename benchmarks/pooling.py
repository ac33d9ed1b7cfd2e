"""Which way of pooling a site's pages gives the best verdict on it? The corpus labels each site's entry page.

OMP_NUM_THREADS=1 python benchmarks/pooling.py CORPUS.jsonl.xz
"""

import argparse
import json
import lzma
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import mean

from running import scratch_folder

from classifiers.arrays import Floats
from classifiers.documents import CategoryPath, Example
from classifiers.model import Model
from classifiers.training import train
from crawler.api import Corpus
from pipelines.by_site.pooling import other_pages, site_documents
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page
from pipelines.net.urls import url_key
from pipelines.stores.opening import open_store

FOLDS = 5


def pooled(store: Store, model: Model, front: Page) -> Iterator[tuple[str, Floats]]:
    others = other_pages(store, store.find(Digest, {"key": front.key}))[front.key]
    pages = documents_of(store, [front, *store.find(Page, {"key": others})])
    alone = model.probabilities([replace(each, linked=(), further=()) for each in pages])
    each = model.probabilities(pages)
    yield "the entry page alone", alone[0]
    yield "the entry page and its links", each[0]
    yield "the mean of the pages alone", alone.mean(axis=0)
    yield "the mean of the pages, each with its links", each.mean(axis=0)
    whole = site_documents(store, {front.key: others})[front.key]
    yield "the entry page, with all others as its links", model.probabilities([whole])[0]


def report(title: str, store: Store, tested: list[tuple[Model, Page, CategoryPath]]) -> None:
    hits, paths = defaultdict(list), sorted({truth for *_, truth in tested})
    for model, front, truth in tested:
        for way, scores in pooled(store, model, front):
            best = max(
                paths, key=lambda path: scores[model.tree.node_numbers[path]] if path in model.tree.node_numbers else 0
            )
            hits[way].append((scores.any() and best[0] == truth[0], scores.any() and best == truth))
    print(f"{title}: {len(tested)} sites right at the top level / in full")
    for way, rows in hits.items():
        print(f"  {way}: " + " / ".join(f"{100 * mean(map(float, column)):.1f}" for column in zip(*rows, strict=True)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus")
name = parser.parse_args().corpus
with scratch_folder() as folder, (lzma.open if name.endswith(".xz") else open)(name, "rb") as file:
    records = [json.loads(line) for line in file]
    labels = {url_key(each["url"]): tuple(paths[0]) for each in records if (paths := each.pop("labels", None))}
    (folder / "pages.jsonl").write_text("\n".join(map(json.dumps, records)))
    corpus = Corpus(folder / "shiwake.db")
    corpus.import_files(folder / "pages.jsonl")
    corpus.train(categories=sorted(set(labels.values())), label=False)
    with open_store(corpus.location) as store:
        fronts = store.find(Page, {"key": list(labels)}, ("key",))
        report("From names alone", store, [(corpus.labeller().model, each, labels[each.key]) for each in fronts])
        folds = [zlib.crc32(each.site.encode()) % FOLDS for each in fronts]
        examples = [
            Example(d, (labels[each.key],)) for each, d in zip(fronts, documents_of(store, fronts), strict=True)
        ]
        models = [
            train((each for each, its in zip(examples, folds, strict=True) if its != fold), quick=True).model
            for fold in range(FOLDS)
        ]
        report("From other sites", store, [(models[f], p, labels[p.key]) for p, f in zip(fronts, folds, strict=True)])
