"""Training on a store's listed pages, and labelling its pages with the result."""

import secrets
import time
from collections.abc import Iterator

import msgspec

from classifiers.documents import Example, Guess
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.training import train
from pipelines.analysis import Analyser
from pipelines.clock import timestamp
from pipelines.documents import documents_of, examples_of
from pipelines.options import Options
from pipelines.remembered import analysis_fingerprint
from pipelines.stores.contract import Store
from pipelines.stores.models import ModelCard, load_model, save_model
from pipelines.stores.tables import Page, Prediction


def train_model(store: Store, options: Options, *, provisional: bool = False) -> ModelCard:
    """Train on every listed page and make the result the store's model."""
    keys: list[str] = []

    def examples() -> Iterator[Example]:
        for key, example in examples_of(store, Analyser(options)):
            keys.append(key)
            yield example

    training = train(examples(), options.classifier, options.classifier_options, quick=provisional)
    card = ModelCard(
        id=f"{time.time_ns() // 10**6:012x}{secrets.token_hex(2)}",
        classifier=options.classifier,
        analysis=analysis_fingerprint(options),
        examples=len(keys),
        categories=len(training.model.categories),
        provisional=provisional,
        trained_at=timestamp(),
    )
    held_out = msgspec.msgpack.encode(dict(zip(keys, training.held_out, strict=False)))
    save_model(store, card, {"model": training.model.to_bytes(), "held out": held_out})
    return card


def label_pages(store: Store) -> Iterator[int]:
    """Predict every stored page anew, yielding the size of each batch as it is done."""
    saved = load_model(store, "model", "held out")
    if not saved:
        raise ShiwakeError(f"{store.name} has no model yet; run `shiwake train`")
    card, (model_bytes, held_out_bytes) = saved
    model = Model.from_bytes(model_bytes)
    # A page that the model trained on would only get its own label back.
    held_out = msgspec.msgpack.decode(held_out_bytes, type=dict[str, list[Guess]])
    for pages in store.batches(Page):
        unseen = [page for page in pages if page.key not in held_out]
        guesses = dict(zip((page.key for page in unseen), model.predict(documents_of(store, unseen)), strict=True))
        store.write(
            Prediction(
                page.key,
                tuple((guesses if page.key in guesses else held_out)[page.key]),
                card.id,
                card.provisional,
            )
            for page in pages
        )
        yield len(pages)
