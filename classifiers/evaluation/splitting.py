"""Which fold tests each site."""

import zlib
from collections.abc import Iterable

from classifiers.documents import CategoryPath, Example
from classifiers.errors import ShiwakeError
from classifiers.tree import most_specific


def check_folds(folds: int) -> None:
    if folds < 2:
        raise ShiwakeError(f"Evaluation needs at least 2 folds, not {folds}.")


def split_sites(examples: Iterable[Example], folds: int) -> dict[str, int]:
    """Sites are dealt in turn by category, which spreads each over the folds, whatever order they came in."""
    check_folds(folds)
    first: dict[str, CategoryPath] = {}
    for example in examples:
        site = example.document.site
        for path in most_specific(example.paths):
            first[site] = min(path, first.get(site, path))
    if not first:
        raise ShiwakeError("There are no labelled pages to evaluate on. Crawl a directory, or import some.")
    if len(first) < folds:
        mend = f"Add sites, or use --folds {len(first)}" if len(first) > 1 else "Add sites"
        raise ShiwakeError(f"{folds} folds need labelled pages from {folds} sites, not {len(first)}. {mend}.")
    # Training deals its own folds by another hash, so the two splits are unrelated.
    order = sorted(first, key=lambda site: (first[site], zlib.crc32(site[::-1].encode(errors="replace")), site))
    return {site: number % folds for number, site in enumerate(order)}
