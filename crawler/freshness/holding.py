"""Hold back a drastic change to a page until a later run confirms it."""

from collections.abc import Iterable

from msgspec.structs import replace

from classifiers.errors import ShiwakeError
from crawler.freshness.comparing import sample_of, share
from crawler.freshness.history import event
from pipelines.clock import timestamp
from pipelines.db.contract import Change, Delete, Store
from pipelines.db.tables import Held, UrlRecord
from pipelines.net.urls import resolve, url_key

HELD = "held: "
# A page that is drastically new at every visit would otherwise be held for ever.
_MOST_LOOKS = 3


class Holds:
    """The held changes of one batch."""

    def __init__(self, store: Store, run: int) -> None:
        self._store, self._run = store, run
        self._known: dict[str, Held | None] = {}
        self._changes: list[Change] = []

    def load(self, keys: Iterable[str]) -> None:
        missing = set(keys) - self._known.keys()
        self._known |= dict.fromkeys(missing) | self._store.get(Held, missing)

    def believes(self, record: UrlRecord, reason: str, seen: set[int]) -> bool:
        """Return whether the change is confirmed, or else hold it. `seen` are hashes by which two visits agree."""
        self.load([record.key])
        held = self._known[record.key]
        if held and held.run == self._run and not held.accepted:
            return False
        if held and (held.accepted or held.looks + 1 >= _MOST_LOOKS or share(held.seen, seen) >= 0.5):
            return True
        first = held or Held(
            record.key, record.url, "", 0, timestamp(), record.directory if record.category_position else "", looks=0
        )
        held = replace(first, reason=reason, run=self._run, seen=sample_of(seen), looks=first.looks + 1)
        self._known[record.key] = held
        self._changes += [event(self._run, "held", record.url, reason, listing=bool(record.category_position)), held]
        return False

    def release(self, key: str) -> bool:
        """Drop the hold on a page whose visit has been accepted. Returns whether there was one."""
        self.load([key])
        held, self._known[key] = self._known[key], None
        self._changes += [Delete(Held, {"key": key})] if held else []
        return held is not None

    def changes(self) -> list[Change]:
        """To be written after the visits' outcomes. A visit that a kill repeats must not count as a second look."""
        return self._changes


def held_at(store: Store, typed: Iterable[str]) -> list[Held]:
    keys = {url_key(resolve(url.strip()) or url): url for url in typed}
    held = store.get(Held, keys)
    # A list's source is shown without its query.
    held = {url_key(each.url): each for each in store.find(Held, {"url": list(keys.values())})} | held
    if missing := [url for key, url in keys.items() if key not in held]:
        raise ShiwakeError(f"nothing is held at {missing[0]}; `shiwake status` shows what is")
    return list(held.values())
