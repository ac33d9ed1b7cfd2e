"""Finding every duplicate in a store: LSH over the sketches by sorting, so that no bucket costs its square."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Duplicate, Page, Review, UrlRecord
from pipelines.junk.similarity import nearly_same
from pipelines.junk.sketches import SKETCH_SIZE
from pipelines.labels.page_labels import SOURCES, labels_of

Places = NDArray[np.intp]
Column = NDArray[np.uint64]
_BATCH = 2000
_LEAST_AGREEMENT = 0.65 * SKETCH_SIZE
_MOST_COMPARISONS, _AHEAD = 4, 100


def find_duplicates(store: Store) -> Iterator[Duplicate]:
    """Each is compared with its original itself, so a chain of small differences joins nothing."""
    keys, digests, bands = _read(store)
    suspected = _is_repeated(digests)
    for column in _columns(bands):
        suspected |= _is_repeated(column) & (column != 0)
    ranked = _best_first(store, keys, np.flatnonzero(suspected))
    twins, _ = _earlier(digests[ranked])
    rivals = np.empty((len(ranked), bands.shape[1] + 1, 2), np.int32)
    for number, column in enumerate(_columns(bands)):
        rivals[:, number, 0], rivals[:, number, 1] = _earlier(column[ranked])

    sketches, originals = bands.view(np.uint8), np.arange(len(ranked))
    look_up, at_hand = lru_cache(maxsize=64)(partial(store.one, Page)), dict[str, Page]()

    def page_at(key: str) -> Page | None:
        return at_hand.get(key) or look_up(key)

    for rank, place in enumerate(ranked):
        if rank % _AHEAD == 0:
            # The pages that are likely to be compared next, in one query.
            ahead = np.arange(rank, min(rank + _AHEAD, len(ranked)))
            ahead = ahead[twins[ahead] == ahead]
            firsts = rivals[ahead, :, 0]
            alike = (sketches[ranked[firsts]] == sketches[ranked[ahead], None]).sum(axis=2) >= _LEAST_AGREEMENT
            alike &= firsts != ahead[:, None]
            at_hand = store.get(
                Page, (keys[each] for each in ranked[np.append(ahead[alike.any(axis=1)], firsts[alike])])
            )
        if twins[rank] != rank:
            originals[rank] = originals[twins[rank]]
        elif sketches[place].any():
            others = np.unique(originals[rivals[rank]])
            others = others[others != rank]
            agreement = (sketches[ranked[others]] == sketches[place]).sum(axis=1)
            likeliest = np.argsort(-agreement, kind="stable")[:_MOST_COMPARISONS]
            for other in others[likeliest[agreement[likeliest] >= _LEAST_AGREEMENT]]:
                # A running crawl may have deleted either.
                page, better = page_at(keys[place]), page_at(keys[ranked[other]])
                if page and better and nearly_same(page, better):
                    originals[rank] = other
                    break
        if (original := originals[rank]) != rank:
            yield Duplicate(keys[place], keys[ranked[original]], bool(original == twins[rank]))


def _read(store: Store) -> tuple[list[str], Column, NDArray[np.uint64]]:
    """The sound pages in order of key, with their digests and their sketches in bands of eight hashes."""
    keys: list[str] = []
    digests, sketches = bytearray(), bytearray()
    for rows in store.batches(Digest, _BATCH):
        reviewed = store.get(Review, (row.key for row in rows))
        for row in rows:
            # A review overrules the rules either way, and a page marked as junk must not stand for its copies.
            if row.digest and (reviewed[row.key].paths if row.key in reviewed else not row.junk):
                keys.append(row.key)
                digests += bytes.fromhex(row.digest)[:8]
                sketches += row.sketch or bytes(SKETCH_SIZE)
    return keys, np.frombuffer(digests, np.uint64), np.frombuffer(sketches, np.uint64).reshape(-1, SKETCH_SIZE // 8)


def _columns(bands: NDArray[np.uint64]) -> Iterator[Column]:
    yield from bands.T
    # Where a template crowds every band, the whole sketch still brings twins together.
    yield np.bitwise_xor.reduce(bands, axis=1)


def _is_repeated(values: Column) -> NDArray[np.bool_]:
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return sizes[groups] > 1


def _earlier(values: Column) -> tuple[Places, Places]:
    """For each value, where it first occurs and where it last did before; its own place if it is the first."""
    _, firsts, groups = np.unique(values, return_index=True, return_inverse=True)
    order, previous = np.argsort(values, kind="stable"), np.arange(len(values))
    follows = values[order[1:]] == values[order[:-1]]
    previous[order[1:][follows]] = order[:-1][follows]
    return firsts[groups], previous


def _best_first(store: Store, keys: list[str], places: Places) -> Places:
    """By source of labels, then depth, then length of the key, then the key."""
    merits = np.zeros((len(places), 3), np.int32)
    for start in range(0, len(places), _BATCH):
        batch = [keys[place] for place in places[start : start + _BATCH]]
        sites = dict.fromkeys(batch, "") | {key: row.site for key, row in store.get(Digest, batch).items()}
        labels, entries = labels_of(store, sites), store.get(UrlRecord, batch)
        merits[start : start + _BATCH] = [
            ((*SOURCES, None).index(labels[key].source), entries[key].depth if key in entries else 0, len(key))
            for key in batch
        ]
    return places[np.lexsort(merits.T[::-1])]
