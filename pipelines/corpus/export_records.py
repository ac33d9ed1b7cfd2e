"""The stored pages as export records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipelines.corpus.splits import DEFAULT_RATIO, SplitRatio, page_id
from pipelines.db.contract import Store
from pipelines.db.tables import (
    UNKNOWN_DEPTH,
    Outcome,
    Page,
    Prediction,
    UrlRecord,
)
from pipelines.duplicates import Originals
from pipelines.labels.page_labels import Labels, labels_of
from pipelines.text.content import FIELDS

Record = dict[str, Any]
_WITHDRAWN = (Outcome.OPTED_OUT, Outcome.DISALLOWED, Outcome.BLOCKED)


@dataclass(slots=True)
class Entry:
    """A stored page on its way through an export."""

    key: str
    page: Page
    record: Record
    """With the main text, whatever the export's options."""
    original_site: str
    """That of the page that stands for it, which may be itself."""
    reason: str = ""
    """Why the export leaves it out."""
    aspects: dict[str, object] = field(default_factory=dict)
    """What else this export takes from it, by name, such as its vector."""


def stored_entries(store: Store, ratio: SplitRatio = DEFAULT_RATIO, *, refresh: bool = True) -> Iterator[Entry]:
    """Every page in order of key, a batch in memory at a time. Without `refresh`, duplicates are as last found."""
    originals = Originals(store, refresh=refresh)
    for pages in store.batches(Page):
        yield from entries_of(store, pages, originals, ratio)


def entries_of(
    store: Store, pages: Sequence[Page], originals: Originals, ratio: SplitRatio = DEFAULT_RATIO
) -> Iterator[Entry]:
    keys = [page.key for page in pages]
    labels = labels_of(store, {page.key: page.site for page in pages})
    urls, predictions = store.get(UrlRecord, keys), store.get(Prediction, keys)
    left_out, gathered = originals.sort_out(pages)
    original_sites = originals.original_sites(list(left_out))
    labels |= gathered
    for page in pages:
        url = urls.get(page.key)
        # A crawl may be about to delete it, or have been killed before it could.
        if url and url.outcome in _WITHDRAWN:
            continue
        record = export_record(page, url.depth if url else 0, labels[page.key], predictions.get(page.key))
        split, original_site = ratio.split_of(page.site), original_sites.get(page.key, page.site)
        # In its own site's split a duplicate would leak its original, and in the original's it would leak its site.
        record["split"] = split if split == ratio.split_of(original_site) else None
        record["topic_changed"] = bool(url and url.topic_changed)
        record["left_out"] = left_out.get(page.key)
        yield Entry(page.key, page, record, original_site)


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
        "left_out": None,
        "quality": page.quality._asdict(),
    }
