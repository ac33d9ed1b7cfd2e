"""After a re-crawl: train again only if the examples have changed enough to matter."""

from crawler.operations.labelling import label, train_and_label
from pipelines.db.contract import Above, Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.notes import LABELS_STALE
from pipelines.db.tables import Event
from pipelines.labels.page_labels import labels_fingerprint
from pipelines.options import Options
from pipelines.workers.parallel import Spread

_SHARE_TO_RETRAIN = 0.02
_CHANGES = ("added", "edited", "moved", "removed")


def refresh_labels(store: Store, options: Options, spread: Spread | None) -> None:
    if not LABELS_STALE.read(store):
        return
    if _needs_training(store):
        train_and_label(store, options, spread)
    else:
        label(store, options, spread, only_provisional=True)
        store.write([LABELS_STALE.row(False)])


def _needs_training(store: Store) -> bool:
    card = CURRENT_MODEL.read(store)
    if card and card.loaded:
        return False
    if card is None or card.provisional or card.labels != labels_fingerprint(store):
        return True
    counts = store.tally(Event, {"at": Above(card.trained_at), "kind": _CHANGES}, ("kind", "listed"))
    # What was removed may have opted out, and must leave the model. With no event, the change came from an import.
    if not counts or any(kind == "removed" for kind, _ in counts):
        return True
    return sum(count for (_, listed), count in counts.items() if listed) >= _SHARE_TO_RETRAIN * card.examples
