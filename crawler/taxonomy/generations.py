"""Each full reading of a directory is a generation. When one ends, the listings of earlier ones are deleted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from crawler.freshness.history import event
from crawler.freshness.schedule import after_visit, soon
from crawler.frontier.candidates import position_of
from crawler.taxonomy import directories
from pipelines.category_paths import show_path
from pipelines.clock import now
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Directory, Event, Held, Listing, Outcome, UrlRecord
from pipelines.options import Options
from pipelines.workers.parallel import batched


def conclude(store: Store, directory: Directory, options: Options, run: int) -> bool:
    """End the generation of a directory that has been read. Returns whether it gave listings; if not, all stay."""
    generations = {generation for (generation,) in store.tally(Listing, {"directory": directory.key}, ("generation",))}
    is_fresh, is_gutted, events = directory.concluded != directory.generation, False, list[Event]()
    if not generations:
        directories.forget_if_empty(store, directory)
        return False
    if directory.generation in generations and (earlier := generations - {directory.generation}):
        old = store.find(Listing, {"directory": directory.key, "generation": earlier})
        new = store.find(Listing, {"directory": directory.key, "generation": directory.generation})
        kept, lapsed = _sort_out(store, directory, old, new)
        events = [each for each in _differences(old, [*new, *kept], run) if is_fresh or each.kind != "added"]
        if events or is_fresh:
            deletions = [Delete(Listing, {"key": keys}) for keys in batched((each.key for each in lapsed), 2000)]
            store.write([*(corpus_changed() if events else ()), *events, *deletions])
        is_gutted = len(lapsed) - len(new) > len(old) / 2
    _release_unreached(store, directory)
    if directory.generation not in generations:
        store.write([replace(directory, due=directory.due or soon(options))] if is_fresh else [])
    elif is_fresh:
        history, interval = after_visit(directory.history, bool(events), now(), options)
        # What two runs agreed on may still be a long outage.
        due = soon(options) if is_gutted else now() + interval
        store.write([replace(directory, concluded=directory.generation, history=tuple(history), due=due)])
    return directory.generation in generations


def _release_unreached(store: Store, directory: Directory) -> None:
    held = {each.key for each in store.find(Held, {"directory": directory.key})}
    if gone := held - store.get(UrlRecord, held).keys():
        store.write([Delete(Held, {"key": gone})])


def _sort_out(
    store: Store, directory: Directory, old: list[Listing], new: list[Listing]
) -> tuple[list[Listing], list[Listing]]:
    """Split old listings into kept and lapsed. Those on or below a page that failed to load are kept."""
    pages = store.find(UrlRecord, {"listing": directory.key})
    read = {record.key for record in pages if record.outcome == Outcome.READ and not position_of(record).listed}
    # A proper subcategory that now seems no category at all, or sends its readers away for now, is more likely down.
    failed = [record for record in pages if record.outcome == Outcome.DROPPED and not position_of(record).shortcut]
    positions = {record.key: record.category_position for record in pages}
    failed += [
        record
        for record in pages
        if record.outcome == Outcome.REDIRECTED
        and not record.has_moved_for_good
        and positions.get(record.target) != record.category_position
        and position_of(record).path
    ]
    failed += directories.unreadable(store, directory) + directories.cut_off(store, directory)
    failed += [
        record for record in pages if record.outcome == Outcome.SKIPPED and record.via in ("redirect", "next page")
    ]
    failed += _sent_to_one_place(pages)
    branches = {position_of(record).path for record in failed}
    lost = {record.key for record in failed}
    # A listing was found at the end of its details page's redirects, and this time they may not have got that far.
    titles = {"" if place.is_reserved else place.teaser.title for place in map(position_of, failed) if place.teaser}
    lost |= {each.found_on for each in old if each.found_on not in positions and each.title in titles}
    renewed = {(listing.start, listing.path) for listing in new}
    kept, lapsed = list[Listing](), list[Listing]()
    for each in old:
        is_below = each.found_on not in read and any(_has_part(each.path, branch) for branch in branches)
        is_unseen = is_below or each.found_on in lost
        (kept if is_unseen and (each.start, each.path) not in renewed else lapsed).append(each)
    return kept, lapsed


def _sent_to_one_place(pages: list[UrlRecord]) -> list[UrlRecord]:
    """Return the details pages if most lead to one address, which is then a login or status page."""
    by_address = defaultdict(list)
    for record in pages:
        if listed := position_of(record).listed:
            by_address[listed.url.partition("?")[0]].append(record)
    most = max(by_address.values(), key=len, default=[])
    titles = {position_of(record).path[-1] for record in most}
    return most if len(titles) > 1 and 2 * len(most) > sum(map(len, by_address.values())) else []


def _has_part(path: CategoryPath, branch: CategoryPath) -> bool:
    """Match anywhere in the path, since the directory's parent may have changed meanwhile."""
    return any(path[start : start + len(branch)] == branch for start in range(len(path)))


def _differences(old: list[Listing], new: list[Listing], run: int) -> Iterator[Event]:
    before, after = _paths_by_url(old), _paths_by_url(new)
    for url in sorted(before.keys() | after.keys()):
        lost, gained = (
            ", ".join(map(show_path, sorted(a[url] - b[url]))) for a, b in ((before, after), (after, before))
        )
        if lost and gained:
            yield event(run, "moved", url, f"from {lost} to {gained}", listing=True)
        elif lost:
            yield event(run, "removed", url, f"from {lost}", listing=True)
        elif gained:
            yield event(run, "added", url, f"to {gained}", listing=True)


def _paths_by_url(listings: Iterable[Listing]) -> defaultdict[str, set[CategoryPath]]:
    paths = defaultdict(set)
    for listing in listings:
        paths[listing.start].add(listing.path)
    return paths
