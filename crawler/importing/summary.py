"""The progress line and the summary of an import."""

from collections import Counter
from collections.abc import Iterator

from crawler.reporting import counted
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.importing import OUTDATED

_PAGES, _LISTINGS = ("new", "changed", "unchanged"), ("new", "already known")
_LEFT_OUT = ("opted out", "disallowed", "blocked", "dropped", OUTDATED)
ADULT_LISTING = "listing under Adult (SHIWAKE_ADULT=true takes them)"
TOMBSTONE = "tombstone (--replace removes such pages)"
_PLURALS = {
    TOMBSTONE: TOMBSTONE.replace("tombstone", "tombstones"),
    ADULT_LISTING: ADULT_LISTING.replace("listing", "listings"),
    "listing elsewhere in the tree": "listings elsewhere in the tree",
    "bad row elsewhere in the tree": "bad rows elsewhere in the tree",
    "file of rules": "files of rules",
    "revisit without its original": "revisits without their originals",
}


def progress_line(pages: Counter[str], listings: Counter[str], passed: Counter[str]) -> str:
    skipped = sum(list(passed.values()))
    return f"Importing: {_sum(pages, _PAGES):,} pages, {_sum(listings, _LISTINGS):,} listings, {skipped:,} passed over"


def summary_lines(store: Store, pages: Counter[str], listings: Counter[str], passed: Counter[str]) -> Iterator[str]:
    if pages or not listings:
        left_out = "".join(f" Left out {pages[kind]:,} {kind}." for kind in _LEFT_OUT if pages[kind])
        yield _imported(pages, "page", _PAGES, "labelled") + left_out
    if pages["removed"]:
        yield f"Removed {counted(pages['removed'], 'page')} that had a tombstone."
    if listings:
        yield _imported(listings, "listing", _LISTINGS, "removed")
    if listings["unseen"]:
        kept = counted(listings["unseen"], "listing")
        yield f"Kept {kept} that only an earlier version of the file had; --replace removes such listings."
    if passed := passed + Counter({"other capture": pages["other capture"]}):
        kinds = (counted(number, what, _PLURALS.get(what, "")) for what, number in passed.most_common())
        yield f"Passed over {', '.join(kinds)}."
    if listings and (queued := store.count(UrlRecord, {"outcome": Outcome.QUEUED})):
        yield f"{counted(queued, 'URL')} in the queue. Next: shiwake crawl directory"
    elif listings or _sum(pages, _PAGES):
        yield "Next: shiwake train, or shiwake export FILE"


def _imported(counts: Counter[str], noun: str, kinds: tuple[str, ...], extra: str) -> str:
    details = ", ".join(f"{counts[kind]:,} {kind}" for kind in (*kinds, extra) if counts[kind])
    return f"Imported {counted(_sum(counts, kinds), noun)}" + (f": {details}." if details else ".")


def _sum(counts: Counter[str], kinds: tuple[str, ...]) -> int:
    return sum(counts[kind] for kind in kinds)
