"""How many pages have been reviewed, and whether the model has yet to learn of any change."""

import hashlib

import msgspec

from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.notes import LABELLED, LABELS_STALE, REVISION, Fact
from pipelines.db.tables import Digest, Note, Review
from pipelines.workers.parallel import batched

_NET_CHANGE = Fact("review_changes", tuple[str, str, int])
"""A model's id, a revision, and the XOR of the hashes of the reviews added and removed between the two.

It holds only while that model is current and the store is at that revision: while only reviews have changed.
"""


def reviewed_pages(store: Store) -> int:
    """A review outlasts its page, in case that comes back, so those of pages that have gone are not counted."""
    keys = (key for (key,) in store.tally(Review, {}, ("key",)))
    return sum(store.count(Digest, {"key": some}) for some in batched(keys, 2000))


def awaits_training(store: Store) -> bool:
    """Decisions that cancel out, such as one and its undoing, leave nothing to learn."""
    return _since_training(store)[1] != 0


def awaits_labelling(store: Store) -> bool:
    """Whether the pages' predictions may be older than the model."""
    card, labelled = CURRENT_MODEL.read(store), LABELLED.read(store)
    return bool(card and LABELS_STALE.read(store) and (not labelled or labelled[0] != card.id))


def net_change(store: Store, old: Review | None, new: Review | None, revision: str) -> list[Note]:
    """To be written with a change of review that takes the store to `revision`."""
    model, net = _since_training(store)
    return [] if net is None else [_NET_CHANGE.row((model, revision, net ^ _hash(old) ^ _hash(new)))]


def _since_training(store: Store) -> tuple[str, int | None]:
    """The model's id, and the net change of reviews; None where something else has changed too."""
    notes = store.get(Note, (fact.key for fact in (CURRENT_MODEL, LABELS_STALE, REVISION, _NET_CHANGE)))
    model = card.id if (card := CURRENT_MODEL.among(notes)) else ""
    # The flag stays up from a training until the pages are relabelled.
    if not LABELS_STALE.among(notes) or (card and not card.provisional and card.revision == REVISION.among(notes)):
        return model, 0
    noted = _NET_CHANGE.among(notes)
    return model, noted[2] if noted and noted[:2] == (model, REVISION.among(notes)) else None


def _hash(review: Review | None) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(review), digest_size=7).digest()) if review else 0
