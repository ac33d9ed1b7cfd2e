"""A review belongs to a page's text: it follows the text to a new address, and is suspended while it is gone."""

from collections.abc import Iterator

from msgspec.structs import replace

from crawler.freshness.comparing import runs_of, sample_of, share
from pipelines.db.contract import Change, Delete, Store
from pipelines.db.tables import Page, Review, SuspendedReview


def suspended(store: Store, key: str) -> Iterator[Change]:
    """Suspend the review of a page that has turned to junk or changed entirely. Call before the page is replaced."""
    if (review := store.one(Review, key)) and review.paths:
        old = store.one(Page, key)
        yield SuspendedReview(key, review.paths, sample_of(runs_of(old.main_text)) if old else ())
        yield Delete(Review, {"key": key})


def resumed(store: Store, page: Page) -> Iterator[Change]:
    """Restore a suspended review if the text is back. A new owner's page does not get the old one's review."""
    review = store.one(SuspendedReview, page.key)
    if review and (not review.seen or share(review.seen, runs_of(page.main_text)) >= 0.2):
        if not store.one(Review, page.key):
            yield Review(page.key, review.paths)
        yield Delete(SuspendedReview, {"key": page.key})


def moved(store: Store, source: str, target: str, *, replaces: bool) -> Iterator[Change]:
    """Move a review to the page's new address. A copy would go stale when the page moves on or back."""
    if (review := store.one(Review, source)) and (replaces or not store.one(Review, target)):
        yield replace(review, key=target)
        yield Delete(Review, {"key": source})
