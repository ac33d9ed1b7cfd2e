"""Training on a store's labelled pages, and labelling its pages with the result."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

import msgspec
from msgspec.structs import replace

from classifiers.documents import Document, Example
from classifiers.errors import ShiwakeError
from pipelines.analysis import Analyser
from pipelines.clock import timestamp
from pipelines.corpus.documents import digests_of, examples_of, labelled_keys
from pipelines.corpus.names import listed_categories, names_of
from pipelines.corpus.policies import policy_of as policy_of
from pipelines.corpus.unlabelled import unlabelled_sample
from pipelines.db.connecting import IN_MEMORY, connect
from pipelines.db.contract import Store
from pipelines.db.models import ModelCard, new_model_id, save_model
from pipelines.db.notes import REVISION
from pipelines.db.tables import Category, Prediction
from pipelines.junk.duplicate_table import refresh_duplicates
from pipelines.labeller import HeldOut, Labeller
from pipelines.labels.page_labels import labels_fingerprint
from pipelines.options import Options
from pipelines.remembered import analysis_fingerprint, check_analysis
from pipelines.workers.helping import map_with_helpers
from pipelines.workers.parallel import Spread, batched, worker_count
from pipelines.workers.pool import JobError

# Below this, starting workers takes longer than they save.
_WORTH_WORKERS = 3000
# Each holds a fold's matrices.
_MOST_THREADS = 3
_BATCH = 200


def train_model(store: Store, options: Options, *, provisional: bool = False) -> ModelCard:
    """Train on every listed or reviewed page and make the result the store's model.

    It also reads the categories' names and a sample of the other pages.
    """
    # Workers that only label need not load the solvers.
    from classifiers.training import train

    check_analysis(store, options)
    keys: dict[str, tuple[str, str]] = {}
    learnt, sampled, labels = 0, 0, labels_fingerprint(store)
    analyser, revision = Analyser(options), REVISION.read(store) or ""

    # Before the pages, so that one that changes meanwhile is known to have changed.
    digests = digests_of(store, labelled_keys(store))

    def examples() -> Iterator[Example]:
        nonlocal learnt
        for key, example in examples_of(store, analyser):
            keys[key] = digests.get(key, ""), example.document.site
            learnt += bool(example.paths)
            yield example

    def unlabelled() -> Iterator[Document]:
        nonlocal sampled
        for document in unlabelled_sample(store):
            sampled += 1
            yield document

    training = train(
        examples(),
        options.classifier,
        options.classifier_options,
        quick=provisional,
        policy=policy_of(options),
        categories=listed_categories(store),
        names=names_of(store, analyser.tokenizer),
        # A crawl retrains often, and needs those pages only where they make up for examples.
        unlabelled=unlabelled() if not provisional or store.has(Category, {}) else (),
        analysis=analysis_fingerprint(options),
        threads=1 if provisional else training_threads(options),
    )
    card = ModelCard(
        id=new_model_id(),
        classifier=options.classifier,
        analysis=training.model.analysis,
        examples=learnt,
        categories=len(training.model.categories),
        provisional=provisional,
        trained_at=timestamp(),
        labels=labels,
        unlabelled=sampled,
        revision=revision,
    )
    pairs = zip(keys.items(), training.held_out, strict=False)
    held_out = msgspec.msgpack.encode({key: HeldOut(guesses, *page) for (key, page), guesses in pairs})
    save_model(store, card, {"model": training.model.to_bytes(), "held out": held_out})
    return card


def training_threads(options: Options) -> int:
    return min(worker_count(options), _MOST_THREADS)


def label_pages(
    store: Store, options: Options, *, only_provisional: bool = False, spread: Spread | None = None
) -> Iterator[int]:
    """Predict every stored page anew, yielding the size of each batch as it is done."""
    refresh_duplicates(store)
    labeller, options = Labeller(store, options), replace(options, store=store.location)
    chosen: Iterable[str]
    if only_provisional:
        chosen = sorted(key for (key,) in store.tally(Prediction, {"provisional": True}, ("key",)))
        total = len(chosen)
    else:
        chosen, total = (row.key for rows in store.batches(Prediction) for row in rows), store.count(Prediction, {})
    if spread:
        yield from spread.map(partial(_label_share, labeller.card.id), options, chosen, total)
        return
    # The pages that it trained on already have their predictions.
    to_score = total if only_provisional else total - len(labeller.held_out)
    is_large = to_score >= _WORTH_WORKERS and store.location != IN_MEMORY
    helpers = worker_count(options) - 1 if is_large else 0
    here, there = partial(labeller.predictions, store), partial(_predict, options)
    try:
        for rows in map_with_helpers(here, there, batched(chosen, _BATCH), helpers):
            yield _save(store, rows, labeller.card.id)
    except JobError as error:
        raise ShiwakeError(f"labelling failed: {error}") from error


def _label_share(model: str, options: Options, keys: list[str]) -> int:
    store, labeller = _opened(msgspec.msgpack.encode(options))
    return sum(_save(store, labeller.predictions(store, some), model) for some in batched(keys, _BATCH))


def _save(store: Store, rows: list[Prediction], model: str) -> int:
    if any(row.model != model for row in rows):
        raise ShiwakeError("another model was trained meanwhile; run `shiwake label` again")
    store.write(rows)
    return len(rows)


def _predict(options: Options, keys: list[str]) -> list[Prediction]:
    store, labeller = _opened(msgspec.msgpack.encode(options))
    return labeller.predictions(store, keys)


@cache
def _opened(encoded: bytes) -> tuple[Store, Labeller]:
    options = msgspec.msgpack.decode(encoded, type=Options)
    return (store := connect(options.store)), Labeller(store, options)
