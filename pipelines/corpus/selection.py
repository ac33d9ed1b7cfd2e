"""Which pages to export."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under, parse_path, show_path
from pipelines.corpus.export_records import Record
from pipelines.corpus.licences import is_open
from pipelines.corpus.splits import DEFAULT_RATIO, SplitRatio
from pipelines.db.contract import Store
from pipelines.db.tables import Inheritance, Listing, Review
from pipelines.labels.categories import stored_categories
from pipelines.labels.page_labels import listing_key

FEWEST_WORDS, MOST_REPETITION, MOST_LINK_SHARE, LEAST_LANGUAGE_CONFIDENCE = 50, 0.3, 0.5, 0.5


@dataclass(frozen=True)
class Selection:
    """A page must pass every filter given, and matches a filter by any of its values."""

    categories: Sequence[CategoryPath] = ()
    predicted: Sequence[CategoryPath] = ()
    sources: Sequence[str | None] = ()
    languages: Sequence[str] = ()
    min_score: float | None = None
    everything: bool = False
    splits: Sequence[str] = ()
    ratio: SplitRatio = DEFAULT_RATIO
    quality: bool = False
    open_license: bool = False

    @property
    def fingerprint(self) -> str:
        """Equal for the same filters in any order; empty for none."""
        given = vars(self) | {"ratio": self.splits and self.ratio}
        parts = (
            (name, sorted(map(repr, value)) if isinstance(value, Sequence) else repr(value))
            for name, value in given.items()
            if value or (name == "min_score" and value is not None)
        )
        return listing_key(*found) if (found := list(parts)) else ""

    def reason_against(self, record: Record) -> str | None:
        """The first filter that the page fails; None if it is selected."""
        if record["left_out"] and not self.everything:
            return str(record["left_out"])
        signals = record["quality"]
        failed = {
            "in another category": not _within(record["labels"], self.categories),
            "predicted elsewhere": not _within((guess["path"] for guess in record["predicted"]), self.predicted),
            "scored too low": not self.scores_enough(record),
            "from another label source": self.sources and record["label_source"] not in self.sources,
            "in another language": self.languages and record["language"] not in self.languages,
            "in another split": self.splits and record["split"] not in self.splits,
            "not openly licensed": self.open_license and not is_open(record["license"]),
            "too short": self.quality and signals["words"] < FEWEST_WORDS,
            "repetitive": self.quality and signals["repetition"] > MOST_REPETITION,
            "mostly links": self.quality and (signals["link_share"] or 0) > MOST_LINK_SHARE,
            "of uncertain language": self.quality and signals["language_confidence"] < LEAST_LANGUAGE_CONFIDENCE,
        }
        return next((reason for reason, fails in failed.items() if fails), None)

    def scores_enough(self, record: Record) -> bool:
        return self.min_score is None or any(
            guess["score"] >= self.min_score and _within([guess["path"]], self.predicted)
            for guess in record["predicted"]
        )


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
