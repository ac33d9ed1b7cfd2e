"""Training and labelling, with progress and a word on the result."""

from crawler.terminal import counted, live, say
from pipelines.documents import has_examples
from pipelines.options import Options
from pipelines.stores.contract import Store
from pipelines.stores.notes import LABELS_STALE
from pipelines.stores.tables import Digest


def train(store: Store, options: Options) -> None:
    from pipelines.learning import train_model

    with live(lambda: "Training..."):
        card = train_model(store, options)
    pages, categories = (
        counted(card.examples, "listed page"),
        counted(card.categories, "category", "categories"),
    )
    say(f"Trained the {card.classifier} model on {pages} in {categories}.")


def label(store: Store) -> None:
    from pipelines.learning import label_pages

    done, total = 0, store.count(Digest, {})
    with live(lambda: f"Labelling: {done:,} of {total:,} pages"):
        for batch in label_pages(store):
            done += batch
    say(f"Labelled {counted(done, 'page')}.")


def train_and_label(store: Store, options: Options) -> None:
    if has_examples(store):
        train(store, options)
        label(store)
        store.write([LABELS_STALE.row(False)])
