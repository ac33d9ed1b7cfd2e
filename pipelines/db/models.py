"""Saving a model so that a reader sees the old one or the new one, whole."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass

from pipelines.db.contract import Delete, Store
from pipelines.db.notes import Fact
from pipelines.db.tables import Chunk, Note

_CHUNK_BYTES = 4 * 2**20


@dataclass(frozen=True)
class ModelCard:
    id: str
    classifier: str
    analysis: str
    """The fingerprint of the tokenizer and tag weights that made its vectors."""
    examples: int
    categories: int
    provisional: bool
    trained_at: str
    labels: str = ""
    """The fingerprint of the listings and reviews that it learnt from."""
    loaded: bool = False
    """It came from a file. The store cannot make it again, so only the user replaces it."""
    unlabelled: int = 0
    """How many unlabelled pages it read, to widen the names of categories."""
    revision: str = ""
    """The store's, when the training began."""


CURRENT_MODEL = Fact("model", ModelCard)


def new_model_id() -> str:
    return f"{time.time_ns() // 10**6:012x}{secrets.token_hex(2)}"


def has_loaded_model(store: Store) -> bool:
    return bool((card := CURRENT_MODEL.read(store)) and card.loaded)


def save_model(store: Store, card: ModelCard, parts: Mapping[str, bytes]) -> None:
    replaced = CURRENT_MODEL.read(store)
    for name, data in parts.items():
        for number, start in enumerate(range(0, len(data), _CHUNK_BYTES)):
            store.write(
                [Chunk(f"{card.id}/{name}/{number}", card.id, name, number, data[start : start + _CHUNK_BYTES])]
            )
    store.write([CURRENT_MODEL.row(card)])
    if replaced:
        # Ids begin with their time, so this also clears up after a save that was cut short.
        older = [model for (model,) in store.tally(Chunk, {}, ("model",)) if model <= replaced.id]
        store.write([Delete(Chunk, {"model": [model for model in older if model != card.id]})])


def load_model(store: Store, *names: str) -> tuple[ModelCard, list[bytes]] | None:
    """The current model's card and the named parts of it."""
    while card := CURRENT_MODEL.read(store):
        parts = [
            b"".join(chunk.data for chunk in store.find(Chunk, {"model": card.id, "name": name}, ("number",)))
            for name in names
        ]
        if CURRENT_MODEL.read(store) == card:
            return card, parts
    return None


def delete_trained_model(store: Store) -> None:
    if not has_loaded_model(store):
        store.write([Delete(Note, {"key": CURRENT_MODEL.key}), Delete(Chunk, {})])
