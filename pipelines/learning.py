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
from pipelines.labeller import HeldOut, Labeller
from pipelines.options import Options
from pipelines.page_rows import text_digest
from pipelines.parallel import batched
from pipelines.policies import policy_of as policy_of
from pipelines.remembered import analysis_fingerprint, check_analysis
from pipelines.stores.contract import Store
from pipelines.stores.models import ModelCard, save_model
from pipelines.stores.tables import Listing, Page, Prediction


def train_model(
    store: Store, options: Options, *, provisional: bool = False, categories: Iterable[CategoryPath] = ()
) -> ModelCard:
    """Train on every listed or reviewed page and make the result the store's model.

    A plugin that can work from names also learns the `categories`, and those whose pages are not stored.
    """
    check_analysis(store, options)
    keys: dict[str, tuple[str, str]] = {}
    learnt = 0

    def examples() -> Iterator[Example]:
        nonlocal learnt
        for key, example in examples_of(store, Analyser(options)):
            keys[key] = text_digest(example.document.title, example.document.text), example.document.site
            learnt += bool(example.paths)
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
        examples=learnt,
        categories=len(training.model.categories),
        provisional=provisional,
        trained_at=timestamp(),
    )
    pairs = zip(keys.items(), training.held_out, strict=False)
    held_out = msgspec.msgpack.encode({key: HeldOut(guesses, *page) for (key, page), guesses in pairs})
    save_model(store, card, {"model": training.model.to_bytes(), "held out": held_out})
    return card


def label_pages(store: Store, options: Options, *, only_provisional: bool = False) -> Iterator[int]:
    """Predict every stored page anew, yielding the size of each batch as it is done."""
    labeller = Labeller(store, options)
    card, examples = labeller.card, set(example_keys(store))
    seen_sites = {each.site for each in labeller.held_out.values()}
    for pages in _provisional_pages(store) if only_provisional else store.batches(Page):
        held = {page.key: guesses for page in pages if (guesses := labeller.held_out_for(page)) is not None}
        others = [page for page in pages if page.key not in held]
        rows = [Prediction(key, tuple(guesses), card.id, card.provisional) for key, guesses in held.items()]
        for page, guesses in zip(others, labeller.model.predict(documents_of(store, others)), strict=True):
            # Listed or changed since the training: no model has been kept that did not see its site.
            is_late = page.key in labeller.held_out or (page.key in examples and page.site in seen_sites)
            rows.append(Prediction(page.key, tuple(guesses), card.id, card.provisional or is_late))
        store.write(rows)
        yield len(pages)


def _provisional_pages(store: Store) -> Iterator[list[Page]]:
    for keys in batched((key for (key,) in store.tally(Prediction, {"provisional": True}, ("key",))), 200):
        yield store.find(Page, {"key": keys})
