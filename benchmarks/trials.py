"""A labelled corpus, analysed once, for training on any part of its labels as `shiwake train` would."""

import json
import lzma
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from running import scratch_folder

from classifiers.documents import CategoryPath, Document, Example
from classifiers.evaluation.metrics import Answer
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.training import train
from classifiers.tree import Tree
from crawler.api import Corpus
from pipelines.corpus.documents import documents_of
from pipelines.corpus.names import name_of
from pipelines.corpus.unlabelled import unlabelled_sample
from pipelines.db.contract import Delete, Store
from pipelines.db.tables import Category, Page, Review
from pipelines.net.urls import resolve, url_key
from pipelines.stores.opening import open_store
from pipelines.text.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Case:
    """A page with its true categories, of which it may have none."""

    key: str
    document: Document
    paths: tuple[CategoryPath, ...]
    fold: int


@dataclass(frozen=True)
class Trial:
    store: Store
    cases: list[Case]
    second_names: Mapping[str, str]

    @property
    def labelled(self) -> list[Case]:
        return [case for case in self.cases if case.paths]

    def names(self, tree: Iterable[CategoryPath]) -> dict[CategoryPath, Name]:
        tokenizer, names = Tokenizer(), {}
        for node in Tree(tree).nodes:
            second = (self.second_names[node[-1]],) if node[-1] in self.second_names else ()
            names[node] = name_of(Category("", node, other_names=second), tokenizer)
        return names

    def model(self, taught: Sequence[Case], tree: Iterable[CategoryPath] = (), *, others: bool = True) -> Model:
        """`tree` adds categories with no examples. With `others`, all other pages are in the store with no label."""
        names = self.names([*tree, *(path for case in taught for path in case.paths)])
        self.store.write([Delete(Review, {}), *(Review(case.key, case.paths) for case in taught)])
        unlabelled = unlabelled_sample(self.store) if others else ()
        return train((Example(case.document, case.paths) for case in taught), names=names, unlabelled=unlabelled).model


def answers(model: Model, cases: Sequence[Case]) -> list[Answer]:
    guesses = model.predict([case.document for case in cases])
    return [Answer(case.document.site, "", case.paths, each) for case, each in zip(cases, guesses, strict=True)]


@contextmanager
def open_trial(corpus: Path, second_names: Mapping[str, str] | None = None) -> Iterator[Trial]:
    """`corpus` is JSON Lines as `shiwake import` reads it, perhaps xz-compressed, with a `fold` on each line."""
    with (lzma.open if corpus.suffix == ".xz" else open)(corpus, "rt", encoding="utf-8") as file:
        rows = {url_key(resolve(row["url"]) or ""): row for row in map(json.loads, file)}
    with scratch_folder() as folder:
        bare = (
            {key: row[key] for key in ("url", "site", "title", "text", "html") if key in row} for row in rows.values()
        )
        (folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in bare))
        Corpus(folder / "shiwake.db").import_files([folder / "pages.jsonl"])
        with open_store(str(folder / "shiwake.db")) as store:
            cases = [
                Case(page.key, document, tuple(map(tuple, rows[page.key].get("labels", ()))), rows[page.key]["fold"])
                for pages in store.batches(Page)
                for page, document in zip(pages, documents_of(store, pages), strict=True)
            ]
            yield Trial(store, cases, second_names or {})
