"""Training and labelling, with progress and a word on the result."""

import asyncio
import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import TypeVar

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.reporting import counted, live, say
from pipelines.category_paths import show_path
from pipelines.corpus.documents import example_keys
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL, ModelCard, delete_trained_model
from pipelines.db.notes import LABELLED, LABELS_STALE, REVISION
from pipelines.db.tables import Category, Digest, Listing, Prediction
from pipelines.exporting.change_log import log_changes
from pipelines.junk.duplicate_table import refresh_duplicates
from pipelines.labels.verdict import Verdict
from pipelines.options import Options
from pipelines.remembered import analysis_fingerprint
from pipelines.stores.opening import open_store
from pipelines.workers.parallel import Spread
from pipelines.workers.pool import JobError, WorkerPool
from pipelines.workers.private_loop import PrivateLoop

T = TypeVar("T")
_WORTH_A_PROCESS = 300
_USUAL_REFUSALS = 0.1


def check_training(options: Options, categories: Sequence[CategoryPath]) -> None:
    """Refuse settings that cannot work, before the long part starts."""
    from pipelines.corpus.policies import check_training_settings

    check_training_settings(options)
    if categories and not _works_from_names(options):
        raise ShiwakeError(f"{options.classifier} cannot work from names alone; add --classifier linear")


def can_train(store: Store, options: Options) -> bool:
    """Whether there are examples to learn from, or else a tree, pages and a classifier that works from names."""
    if example_keys(store):
        return True
    return bool(store.count(Category, {}) and store.count(Digest, {})) and _works_from_names(options)


def _works_from_names(options: Options) -> bool:
    from classifiers.registry import find_classifier

    plugin = find_classifier(options.classifier)
    return plugin.knows_names or plugin.pseudo_examples is not None


def train(store: Store, options: Options) -> ModelCard:
    with live(lambda: "Training..."):
        card = _train(options) if store.count(Listing, {}) < _WORTH_A_PROCESS else _train_in_worker(store, options)
    pages, tree = (
        counted(card.examples, "listed page"),
        counted(card.categories, "category", "categories"),
    )
    source = f"{pages} in {tree}" if card.examples else f"the names of {tree}"
    say(f"Trained the {card.classifier} model on {source}.")
    return card


def _train_in_worker(store: Store, options: Options) -> ModelCard:
    """Its memory is then given back at once, and a crawl's own stays small. Both processes prepare side by side."""
    pool = WorkerPool(1)
    with PrivateLoop() as loop:

        def meanwhile(here: Callable[[], object], there: Callable[..., T], *arguments: object) -> T:
            job = loop.create_task(pool.run(there, *arguments))
            # The loop has to turn for the job to be sent.
            loop.run(asyncio.sleep(0))
            here()
            return loop.run(asyncio.wait_for(job, None))

        try:
            # A worker is sent nothing until it has answered.
            loop.run(pool.run(os.getpid))
            meanwhile(partial(refresh_duplicates, store), _load_libraries)
            return meanwhile(partial(import_module, "pipelines.learning"), _train, options)
        except JobError as error:
            raise ShiwakeError(f"training failed: {error}") from error
        finally:
            loop.run(pool.close())


def _load_libraries() -> None:
    import_module("pipelines.learning")
    import_module("classifiers.training")


def _train(options: Options) -> ModelCard:
    from pipelines.learning import train_model

    with open_store(options.store) as store:
        return train_model(store, options)


def label(store: Store, options: Options, spread: Spread | None = None, *, only_provisional: bool = False) -> int:
    from pipelines.learning import label_pages

    done, total = 0, store.count(Prediction, {"provisional": True} if only_provisional else {})
    card, revision = CURRENT_MODEL.read(store), REVISION.read(store) or ""
    with live(lambda: f"Labelling: {done:,} of {total:,} pages"):
        for batch in label_pages(store, options, only_provisional=only_provisional, spread=spread):
            done += batch
        if card:
            _note_labelled(store, card, revision)
        log_changes(store, done)
    say(f"Labelled {counted(done, 'page')}.")
    if options.none_of_these and not only_provisional:
        refused = sum(not row.predicted for rows in store.batches(Prediction, 5000) for row in rows)
        if refused > _USUAL_REFUSALS * done:
            say(
                f"{refused:,} got no category, being empty, doubtful, or on a topic or in a language with no examples. "
                "To refuse only empty pages, train with -s SHIWAKE_NONE_OF_THESE=false."
            )
    return done


def _note_labelled(store: Store, card: ModelCard, revision: str) -> None:
    """`revision` is the store's from before the labelling. Someone may have gone on reviewing meanwhile."""
    learnt = revision if card.loaded else card.revision
    is_fresh = not card.provisional and REVISION.read(store) == learnt
    store.write([LABELLED.row([card.id, revision]), *([LABELS_STALE.row(False)] if is_fresh else [])])


def train_and_label(store: Store, options: Options, spread: Spread | None = None) -> None:
    if (card := CURRENT_MODEL.read(store)) and card.loaded:
        _label_with_loaded(store, options, spread, card)
    elif can_train(store, options):
        train(store, options)
        label(store, options, spread)
    elif card and (card.examples or card.unlabelled):
        # All that it learnt from has been removed.
        delete_trained_model(store)


def _label_with_loaded(store: Store, options: Options, spread: Spread | None, card: ModelCard) -> None:
    if card.analysis != analysis_fingerprint(options):
        say("The loaded model does not fit the store's tokenizer now; load it again, or run `shiwake train`.")
        return
    label(store, options, spread)
    if example_keys(store):
        say("Kept the loaded model. `shiwake train` replaces it with one that learns from this store's labels.")


def describe(card: ModelCard) -> str:
    return f"the {card.classifier} model of {counted(card.categories, 'category', 'categories')}"


def verdict_line(verdict: Verdict) -> str:
    return f"{show_path(verdict.path)} ({verdict.score:.2f})" + (
        f": {', '.join(verdict.terms)}" if verdict.terms else ""
    )
