"""Every page's labels and predictions in a few megabytes, kept in the store so that browsing starts at once."""

import secrets
from collections.abc import Iterable

import msgspec

from classifiers.documents import CategoryPath
from pipelines.corpus.export_records import Entry
from pipelines.db.contract import Delete, Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.notes import state_of
from pipelines.db.tables import Review, StandingsPart

_PART_BYTES = 4 * 2**20


class Standing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What many pages have in common."""

    labels: tuple[CategoryPath, ...]
    source: str | None
    predicted: tuple[CategoryPath, ...]
    provisional: bool
    language: str


class Standings(msgspec.Struct):
    version: str
    keys: list[str]
    """Of the pages that an export holds, in order. The next two lists have a value for each."""
    scores: list[float]
    kinds: list[int]
    """Places in `distinct`."""
    distinct: list[Standing]
    left_out: list[str]


def version_of(store: Store) -> str:
    """Changes with pages, labels and the model, and again when relabelling ends."""
    card = CURRENT_MODEL.read(store)
    return f"{state_of(store)} {card and card.id} {store.count(Review, {})}"


def standings_of(entries: Iterable[Entry], version: str) -> Standings:
    made, places = Standings(version, [], [], [], [], []), dict[Standing, int]()
    for entry in entries:
        if (record := entry.record)["left_out"]:
            made.left_out.append(entry.key)
            continue
        standing = Standing(
            tuple(map(tuple, record["labels"])),
            record["label_source"],
            tuple(tuple(guess["path"]) for guess in record["predicted"]),
            record["provisional"],
            record["language"][:8],
        )
        made.keys.append(entry.key)
        made.scores.append(max((guess["score"] for guess in record["predicted"]), default=0.0))
        made.kinds.append(places.setdefault(standing, len(places)))
    made.distinct = list(places)
    return made


def save_standings(store: Store, standings: Standings) -> None:
    data, token = msgspec.msgpack.encode(standings), secrets.token_hex(4)
    starts = range(0, len(data), _PART_BYTES)
    parts = (StandingsPart(f"{token} {start:012}", len(data), data[start : start + _PART_BYTES]) for start in starts)
    store.write([Delete(StandingsPart, {}), *parts])


def saved_standings(store: Store) -> Standings | None:
    """None also while they are being replaced."""
    parts = store.find(StandingsPart, {}, ("key",))
    data = b"".join(part.data for part in parts)
    if len({part.key.split()[0] for part in parts}) != 1 or len(data) != parts[0].total:
        return None
    return msgspec.msgpack.decode(data, type=Standings)
