"""Training on a store's labelled pages, and labelling its pages with the result."""

import secrets
import time
from collections.abc import Iterable, Iterator

import msgspec

from classifiers.documents import CategoryPath, Example
from classifiers.training import train
from pipelines.analysis import Analyser
from pipelines.clock import timestamp
from pipelines.documents import documents_of, example_keys, examples_of
from pipelines.labeller import Labeller
from pipelines.options import Options
from pipelines.policies import policy_of as policy_of
from pipelines.remembered import analysis_fingerprint, check_analysis
from pipelines.stores.contract import Store
from pipelines.stores.models import ModelCard, save_model
from pipelines.stores.tables import Digest, Listing, Page, Prediction


def train_model(
    store: Store, options: Options, *, provisional: bool = False, categories: Iterable[CategoryPath] = ()
) -> ModelCard:
    """Train on every listed or reviewed page and make the result the store's model.

    A plugin that can work from names also learns the `categories`, and those whose pages are not stored.
    """
    check_analysis(store, options)
    keys: list[str] = []

    def examples() -> Iterator[Example]:
        for key, example in examples_of(store, Analyser(options)):
            keys.append(key)
            yield example

    training = train(
        examples(),
        options.classifier,
        options.classifier_options,
        quick=provisional,
        policy=policy_of(options),
        categories={*categories, *(each.path for rows in store.batches(Listing, 5000) for each in rows)},
        analysis=analysis_fingerprint(options),
    )
    card = ModelCard(
        id=f"{time.time_ns() // 10**6:012x}{secrets.token_hex(2)}",
        classifier=options.classifier,
        analysis=training.model.analysis,
        examples=len(keys),
        categories=len(training.model.categories),
        provisional=provisional,
        trained_at=timestamp(),
    )
    held_out = msgspec.msgpack.encode(dict(zip(keys, training.held_out, strict=False)))
    save_model(store, card, {"model": training.model.to_bytes(), "held out": held_out})
    return card


def label_pages(store: Store, options: Options) -> Iterator[int]:
    """Predict every stored page anew, yielding the size of each batch as it is done."""
    labeller = Labeller(store, options)
    card, held_out = labeller.card, labeller.held_out
    # Listed since the training, on a site that it saw: no model has been kept that did not see that site.
    late = set(example_keys(store)) - held_out.keys()
    seen_sites = {row.site for row in store.get(Digest, held_out if late else ()).values()}
    for pages in store.batches(Page):
        unseen = [page for page in pages if page.key not in held_out]
        guesses = dict(
            zip((page.key for page in unseen), labeller.model.predict(documents_of(store, unseen)), strict=True)
        )
        store.write(
            Prediction(
                page.key,
                tuple((guesses if page.key in guesses else held_out)[page.key]),
                card.id,
                card.provisional or (page.key in late and page.site in seen_sites),
            )
            for page in pages
        )
        yield len(pages)
