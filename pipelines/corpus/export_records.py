"""The stored pages as export records."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under, parse_path, show_path
from pipelines.corpus.splits import DEFAULT_RATIO, SplitRatio, page_id
from pipelines.db.contract import Store
from pipelines.db.tables import (
    UNKNOWN_DEPTH,
    Inheritance,
    Listing,
    Outcome,
    Page,
    PageVector,
    Prediction,
    Review,
    UrlRecord,
)
from pipelines.duplicates import Originals
from pipelines.labels.categories import stored_categories
from pipelines.labels.page_labels import Labels, labels_of
from pipelines.text.content import FIELDS

Record = dict[str, Any]
_WITHDRAWN = (Outcome.OPTED_OUT, Outcome.DISALLOWED, Outcome.BLOCKED)


@dataclass(frozen=True)
class Selection:
    """Which pages to export. A page must pass every filter given, and matches a filter by any of its values."""

    categories: Sequence[CategoryPath] = ()
    predicted: Sequence[CategoryPath] = ()
    sources: Sequence[str | None] = ()
    languages: Sequence[str] = ()
    min_score: float | None = None
    everything: bool = False
    splits: Sequence[str] = ()
    ratio: SplitRatio = DEFAULT_RATIO

    def admits(self, record: Record) -> bool:
        scores = [guess["score"] for guess in record["predicted"] if _within([guess["path"]], self.predicted)]
        return (
            (self.everything or not record["left_out"])
            and _within(record["labels"], self.categories)
            and (not self.predicted or bool(scores))
            and (self.min_score is None or any(score >= self.min_score for score in scores))
            and (not self.sources or record["label_source"] in self.sources)
            and (not self.languages or record["language"] in self.languages)
            and (not self.splits or record["split"] in self.splits)
        )


def export_records(
    store: Store, selection: Selection, *, vectors: bool = False, main_text: bool = True
) -> Iterator[Record]:
    records = keyed_records(store, selection.ratio, vectors=vectors, main_text=main_text)
    return (record for _, record in records if selection.admits(record))


def keyed_records(
    store: Store, ratio: SplitRatio, *, vectors: bool = False, main_text: bool = True
) -> Iterator[tuple[str, Record]]:
    """Every page with its key, in order of URL, a batch in memory at a time."""
    originals = Originals(store)
    for pages in store.batches(Page):
        keys = [page.key for page in pages]
        labels = labels_of(store, {page.key: page.site for page in pages})
        entries, predictions = store.get(UrlRecord, keys), store.get(Prediction, keys)
        left_out, gathered = originals.sort_out(pages)
        original_sites = originals.original_sites(list(left_out))
        labels |= gathered
        terms = store.get(PageVector, keys if vectors else ())
        for page in pages:
            entry = entries.get(page.key)
            # A crawl may be about to delete it, or have been killed before it could.
            if entry and entry.outcome in _WITHDRAWN:
                continue
            record = export_record(page, entry.depth if entry else 0, labels[page.key], predictions.get(page.key))
            if not main_text:
                record |= {"text": page.text, "text_kind": "full"}
            split = ratio.split_of(page.site)
            # In its own site's split a duplicate would leak its original, and in the original's it would leak its site.
            record["split"] = split if split == ratio.split_of(original_sites.get(page.key, page.site)) else None
            record["topic_changed"] = bool(entry and entry.topic_changed)
            record["left_out"] = left_out.get(page.key)
            if vector := terms.get(page.key):
                record["vector"] = {"terms": vector.terms, "counts": vector.counts, "weights": vector.weights}
            yield page.key, record


def export_record(page: Page, depth: int, labels: Labels, prediction: Prediction | None) -> Record:
    guesses = prediction.predicted if prediction else ()
    return {
        "id": page_id(page.key),
        "url": page.url,
        "site": page.site,
        "title": page.title,
        "text": page.main_text,
        "text_kind": "main",
        **{name: getattr(page, name) or None for name in FIELDS},
        "language": page.language,
        "fetched_at": page.fetched_at,
        "depth": None if depth == UNKNOWN_DEPTH else depth,
        "labels": [list(path) for path in labels.paths],
        "label_source": labels.source,
        "predicted": [{"path": list(guess.path), "score": round(guess.score, 4)} for guess in guesses],
        "provisional": prediction.provisional if prediction else True,
        "split": DEFAULT_RATIO.split_of(page.site),
        "topic_changed": False,
    }


def find_categories(store: Store, names: Sequence[str]) -> list[CategoryPath]:
    """The categories that the names mean, in any letter case; an error for one that the tree lacks."""
    if not names:
        return []
    leaves = {listing.path for listings in store.batches(Listing, 5000) for listing in listings}
    leaves |= {path for rows in store.batches(Review, 5000) for row in rows for path in row.paths}
    leaves |= {path for rows in store.batches(Inheritance, 5000) for row in rows for path in row.paths}
    leaves |= {row.path for row in stored_categories(store)}
    tree = {path[:end] for path in leaves for end in range(len(path) + 1)}
    found = []
    for name in names:
        wanted = parse_path(name)
        matches = [wanted] if wanted in tree else [path for path in tree if _loosely(path) == _loosely(wanted)]
        if not matches:
            nearest = difflib.get_close_matches(name, sorted(map(show_path, tree)), 1, 0.4)
            raise ShiwakeError(f"there is no category {name}" + (f"; did you mean {nearest[0]}?" if nearest else ""))
        found += matches
    return found


def _loosely(path: CategoryPath) -> str:
    return "/".join(path).casefold().replace("_", " ").replace(" ", "")


def _within(paths: Iterable[Sequence[str]], ancestors: Sequence[CategoryPath]) -> bool:
    return not ancestors or any(is_under(tuple(path), ancestor) for path in paths for ancestor in ancestors)
