"""A run in words: the line of progress, and the closing summary."""

from collections.abc import Iterator, Sequence

from crawler.reporting import counted, duration
from crawler.reports.accounting import listing_count
from crawler.state.tally import FINISHED, INTERRUPTED, Tally
from crawler.taxonomy.directories import DOUBT
from pipelines.clock import now
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, UrlRecord

_SHOWN = 5


def progress_line(tally: Tally) -> str:
    return " | ".join([
        duration(tally.seconds),
        counted(tally.pages, "page"),
        f"{tally.pages / max(tally.seconds, 1):.1f} pages/s",
        f"{tally.queued:,} in the queue",
        counted(tally.hosts, "host"),
        counted(tally.listings, "listing"),
    ])  # fmt: skip


def summary_lines(tally: Tally, resume: str) -> Iterator[str]:
    ending = {FINISHED: "Finished", INTERRUPTED: "Interrupted"}.get(tally.ending, f"Stopped by {tally.ending}")
    read, listings = tally.outcomes[Outcome.READ], counted(tally.listings, "new listing")
    categories = f"read {counted(read, 'category page')} with {listings}, and " if read else ""
    unchanged = f", {tally.unchanged:,} of them unchanged" if tally.unchanged else ""
    yield f"{ending} after {duration(tally.seconds)}: {categories}stored {counted(tally.pages, 'page')}{unchanged}."
    others = {each: n for each, n in tally.outcomes.most_common() if each not in (Outcome.READ, Outcome.STORED)}
    if others:
        yield "Other URLs: " + ", ".join(f"{number:,} {outcome}" for outcome, number in others.items()) + "."
    if tally.queued and tally.ending != FINISHED:
        yield f"{counted(tally.queued, 'URL')} left in the queue; `{resume}` goes on from here."
    elif tally.queued and tally.deferred:
        urls, hosts = counted(tally.queued, "URL"), counted(len(tally.deferred), "host")
        yield f"Deferred {urls} on {hosts} to the next run (SHIWAKE_MAX_WAIT):"
        yield from first_few([
            f"{origin}: {reason}" + (f"; due in {duration(due - now())}" if due > now() else "")
            for origin, (due, reason) in sorted(tally.deferred.items())
        ])  # fmt: skip
    held = {row.key for row in tally.held}
    if unreadable := [f"{record.url}: {record.reason}" for record in tally.unreadable if record.key not in held]:
        yield f"Did not read {counted(len(unreadable), 'category page')}, so listings may be missing:"
        yield from first_few(unreadable)
    yield from held_lines([(row.url, row.reason) for row in tally.held])
    yield from doubt_lines(tally)


def store_line(store: Store) -> str:
    pages = store.count(UrlRecord, {"outcome": Outcome.STORED})
    return f"The store has {counted(pages, 'page')} and {counted(listing_count(store), 'listing')}."


def held_lines(held: Sequence[tuple[str, str]]) -> Iterator[str]:
    """From URLs and reasons."""
    if held:
        yield f"Held {counted(len(held), 'reading')} until a later run agrees; what is stored stays meanwhile:"
        yield from first_few([f"{url}: {reason}" for url, reason in held])
        yield "`shiwake accept URL` or `shiwake accept --all` believes them now."


def doubt_lines(tally: Tally) -> Iterator[str]:
    if tally.doubtful:
        yield f"May have misread {counted(len(tally.doubtful), 'page')}; a profile's key, in brackets, would settle it:"
        yield from first_few([f"{record.url}: {record.reason.removeprefix(DOUBT)}" for record in tally.doubtful])


def first_few(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:_SHOWN])
    if len(lines) > _SHOWN:
        yield f"  and {len(lines) - _SHOWN:,} more"
