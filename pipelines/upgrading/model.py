"""A model knows the pages that it trained on by a hash of their text, which the upgrade changes."""

import logging
from dataclasses import replace

import msgspec

from classifiers.errors import ShiwakeError
from classifiers.model import Model
from pipelines.db.contract import Store, Update
from pipelines.db.models import load_model, save_model
from pipelines.db.notes import LABELS_STALE
from pipelines.db.tables import Digest, Prediction
from pipelines.labeller import HeldOut
from pipelines.learning import label_pages, train_model
from pipelines.remembered import options_for
from pipelines.upgrading.names import is_standard
from pipelines.workers.parallel import batched

logger = logging.getLogger(__name__)


class ModelBefore(msgspec.Struct, frozen=True):
    id: str
    changed: list[str]
    """The pages that had already changed since it trained on them."""


def model_before(store: Store) -> ModelBefore | None:
    if not (saved := load_model(store, "held out")):
        return None
    held_out, changed = msgspec.msgpack.decode(saved[1][0], type=dict[str, HeldOut]), []
    for keys in batched(held_out, 2000):
        changed += [key for key, row in store.get(Digest, keys).items() if row.digest != held_out[key].digest]
    return ModelBefore(saved[0].id, changed)


def carry_over(store: Store, before: ModelBefore) -> None:
    """Saved under a new id, since only that replaces a model in one step."""
    new_id = f"{before.id}0"
    if (saved := load_model(store, "model", "held out")) and saved[0].id == before.id:
        card, (model, encoded) = saved
        held_out = msgspec.msgpack.decode(encoded, type=dict[str, HeldOut])
        for keys in batched(held_out.keys() - before.changed, 200):
            for key, row in store.get(Digest, keys).items():
                held_out[key] = msgspec.structs.replace(held_out[key], digest=row.digest)
        save_model(store, replace(card, id=new_id), {"model": model, "held out": msgspec.msgpack.encode(held_out)})
    store.write([Update(Prediction, {"model": before.id}, {"model": new_id})])


def train_again(store: Store) -> None:
    """Where the upgrade has respelt the model's categories, or deleted it with a blocked host's pages."""
    try:
        if (saved := load_model(store, "model")) and is_standard(Model.from_bytes(saved[1][0]).categories):
            return
        train_model(store, options := options_for(store, {}))
        sum(label_pages(store, options))
    except ShiwakeError as error:
        # A store must open even where its plugin or word lists are missing.
        if LABELS_STALE.read(store):
            logger.warning("The model is out of date; run `shiwake train` and `shiwake label` (%s)", error)
