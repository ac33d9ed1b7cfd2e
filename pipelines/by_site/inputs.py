"""What a table by site has a row for: the entries of the store's lists, or else its listings and imported sites."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from classifiers.documents import CategoryPath
from pipelines.db.contract import Store
from pipelines.db.site_lists import entries_of, name_of
from pipelines.db.tables import Digest, Listing, Page, SiteList, UrlRecord
from pipelines.workers.parallel import batched

_SOURCE, _TITLE = "source", "title"


class Input(NamedTuple):
    text: str
    start: str
    """The key of its URL; empty where it is no address."""
    cells: Mapping[str, str]
    path: CategoryPath = ()
    fault: str = ""


def inputs_of(store: Store) -> tuple[list[str], Iterator[Input]]:
    """The names of the inputs' own columns, and the inputs in their order."""
    if not (lists := [each for each in store.find(SiteList, {}, ("key",)) if each.generation]):
        return [_TITLE], _listed_and_imported(store)
    shared = [_SOURCE] if len(lists) > 1 else []
    columns = [distinct([*shared, *each.columns]) for each in lists]
    return list(dict.fromkeys(name for names in columns for name in names)), (
        Input(
            entry.input,
            entry.start,
            dict(zip(names, [*(name_of(source) for _ in shared), *entry.cells], strict=False)),
            entry.path,
            entry.fault,
        )
        for source, names in zip(lists, columns, strict=True)
        for batch in entries_of(store, source.reading)
        for entry in batch
    )


def distinct(names: list[str]) -> list[str]:
    """A name that comes again is numbered, as `site (2)`. Excel does not tell upper from lower case."""
    taken: dict[str, str] = {}
    for name in names:
        numbered, number = name, 1
        while numbered.casefold() in taken:
            numbered = f"{name} ({(number := number + 1)})"
        taken[numbered.casefold()] = numbered
    return list(taken.values())


def _listed_and_imported(store: Store) -> Iterator[Input]:
    """Each listing in the order of the tree. Imported pages get a row for each site, under its shortest address."""
    rows = [
        (each.path, each.position, each.url, each.start, each.title, each.site)
        for listings in store.batches(Listing, 5000)
        for each in listings
        if each.directory
    ]
    for path, _, url, start, title, _ in sorted(set(rows)):
        yield Input(url, start, {_TITLE: title}, path)
    covered = {site for *_, site in rows}
    fronts: dict[str, tuple[bool, int, int, str, str]] = {}
    for digests in store.batches(Digest, 2000):
        sites = {each.key: each.site for each in digests if each.site not in covered}
        listed = store.tally(Listing, {"page": sites.keys()}, ("page",))
        # A site that a crawl only passed through, by a link from another, is nobody's input.
        for record in store.find(UrlRecord, {"key": sites.keys(), "directory": ""}):
            rank = ((record.key,) not in listed, record.depth, len(record.key), record.key, record.url)
            fronts[sites[record.key]] = min(rank, fronts.get(sites[record.key], rank))
    for some in batched(sorted(fronts), 200):
        titles = {key: page.title for key, page in store.get(Page, (fronts[site][3] for site in some)).items()}
        yield from (Input(url, key, {_TITLE: titles.get(key, "")}) for *_, key, url in map(fronts.__getitem__, some))
