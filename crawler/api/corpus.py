"""`Corpus`: a store's pages and model, from Python.

Each method imports what it needs, so that importing the API loads neither Scrapy nor NumPy.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Self

from crawler.api.arguments import (
    Categories,
    Category,
    FilePath,
    category_names,
    file_names,
    given_tree,
    scrapy_settings,
)
from crawler.api.classifying import Classifying
from crawler.api.exporting import Exporting
from crawler.results import ImportResult, TrainResult
from pipelines.options import Options, parse_option

if TYPE_CHECKING:
    from pipelines.db.contract import Store
    from pipelines.labeller import Labeller


class Corpus(Classifying, Exporting):
    """The pages, labels and model in one store.

    Methods block until they are done, and also work inside a running event loop, such as a notebook's. Each call
    opens the store anew, so it sees what a crawl has written meanwhile. Only the model is kept between calls:
    `close`, or the end of a `with` block, frees it.

    Args:
        location: A SQLite file or a `mongodb://host/database` URL. By default `SHIWAKE_STORE`, or `shiwake.db`.
        settings: Settings by name, such as `{"SHIWAKE_CLASSIFIER": "bayes"}`, or Scrapy's `Settings`. A mapping
            overrides the environment and what the store remembers, as `-s` does. Scrapy's own settings count
            where pages are imported (`ITEM_PIPELINES`) or fetched.

    Raises:
        ShiwakeError: A setting is misspelt or has a bad value. A store that is missing or cannot be read is
            reported in the same way, by the first method that needs it.
    """

    def __init__(self, location: FilePath | None = None, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        if location is not None:
            self._given["store"] = parse_option("store", os.fspath(location), "the location")
        self._labeller: tuple[Options, Labeller] | None = None

    @property
    def location(self) -> str:
        """The store's file or URL."""
        return Options(**self._given).store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the loaded model. The corpus can still be used."""
        self._labeller = None

    def import_files(
        self,
        files: FilePath | Iterable[FilePath],
        *,
        format: str | None = None,
        subtree: Category = "/",
        under: Category | None = None,
        exclude: Categories = (),
        replace: bool = False,
        in_place_of: FilePath | None = None,
    ) -> ImportResult:
        """Read pages or listings into the store, which is created if it is missing.

        Args:
            files: One file or several. They may end in `.gz`, `.xz` or `.zst`, or be a data set's folder.
            format: For pages `jsonl`, `parquet`, `warc` or `wacz`; for listings `curlie`, `dmoz`, `bookmarks`,
                `markdown`, `opml` or `csv`. By default each file's name and first bytes tell.
            subtree: Take only the listings in this category of the file.
            under: Where the listings hang in the store's tree, `"/"` for the top. Needed once there is a tree.
            exclude: Leave out the listings in these categories.
            replace: Remove listings that only earlier versions of the file had, and let older lines replace pages.
            in_place_of: Where an earlier version of the file was, if it was in another folder.

        Returns:
            The counts. A record that cannot be read does not stop the others, and is named in `problems`.

        Raises:
            ShiwakeError: A file is missing, the only file cannot be read at all, or the arguments are invalid.
        """
        from crawler.components.settings_checks import check_pipelines_load
        from crawler.importing.files import ImportOptions, check_files, import_files
        from pipelines.category_paths import parse_path
        from pipelines.exporting.change_log import log_changes
        from pipelines.remembered import check_analysis, remember

        names, settings = file_names(files), scrapy_settings(self._settings)
        choices = ImportOptions(
            format,
            parse_path(*category_names([subtree])),
            None if under is None else parse_path(*category_names([under])),
            tuple(map(parse_path, category_names(exclude))),
            replace,
            settings,
            None if in_place_of is None else os.fspath(in_place_of),
        )
        check_pipelines_load(settings)
        check_files(names, choices)
        with self._open(create=True) as (store, options):
            check_analysis(store, options)
            remember(store, self._given)
            result = import_files(store, options, names, choices)
            log_changes(store, sum(result.pages.values()) + sum(result.listings.values()))
            return result

    def train(
        self, classifier: str | None = None, *, categories: FilePath | Categories | None = None, label: bool = True
    ) -> TrainResult:
        """Train on the listed and reviewed pages, store the model, and label every page with it.

        Args:
            classifier: A plugin's name or dotted path, which the store remembers. By default `SHIWAKE_CLASSIFIER`.
            categories: A tree file, or a list of paths. The store keeps the tree in place of any that it had, and
                an empty list drops that. A category needs no examples.
            label: If false, leave the pages' predictions as they are.

        Returns:
            What the model learnt from, and how many pages it labelled.

        Raises:
            ShiwakeError: There is nothing to learn from, or the classifier is unknown or refuses its options.
        """
        from crawler.cluster.launchers import cluster_for
        from crawler.operations.labelling import check_training, train
        from crawler.operations.labelling import label as label_all
        from crawler.operations.trees import forget_names, tree_in_use
        from pipelines.corpus.documents import example_keys
        from pipelines.remembered import TRAINING_OPTIONS, remember

        tree = None if categories is None else given_tree(categories)
        chosen = {} if classifier is None else {"classifier": classifier}
        with self._open(create=bool(tree), **chosen) as (store, options):
            check_training(options, [each.path for each in tree or ()])
            with cluster_for(options) if label else nullcontext() as cluster:
                with tree_in_use(store, tree):
                    if tree == [] and not example_keys(store):
                        forget_names(store)
                        return TrainResult("", options.classifier, 0, 0, 0)
                    card = train(store, options)
                remember(store, {name: getattr(options, name) for name in TRAINING_OPTIONS})
                if chosen:
                    # Otherwise this object's own settings would refuse the new model.
                    self._given.pop("classifier", None)
                labelled = label_all(store, options, cluster) if label else 0
        return TrainResult(card.id, card.classifier, card.examples, card.categories, labelled)

    def label(self) -> int:
        """Predict the categories of every stored page with the store's model.

        Returns:
            How many pages were labelled.

        Raises:
            ShiwakeError: There is no model, or it was trained with other settings.
        """
        from crawler.cluster.launchers import cluster_for
        from crawler.operations.labelling import label

        with self._open() as (store, options), cluster_for(options) as cluster:
            return label(store, options, cluster)

    def save_model(self, path: FilePath) -> None:
        """Write the store's model to a file, which is replaced whole or not at all.

        Args:
            path: The file, for `load_model`, `ModelFile` or `shiwake classify --model` on any machine.

        Raises:
            ShiwakeError: There is no model, it was trained with other settings, or `path` cannot be written.
        """
        from crawler.operations.labelling import describe
        from crawler.reporting import say
        from pipelines.portable_model import save_to_file

        with self._open() as (store, options):
            say(f"Saved {describe(save_to_file(store, options, os.fspath(path)))} to {os.fspath(path)}.")

    def load_model(self, path: FilePath, *, label: bool = True) -> TrainResult:
        """Make a saved model, its tree and its settings the store's, until the next call of `train`.

        Pages that were analysed with other settings are analysed again. The store is created if it is missing.

        Args:
            path: A file that `save_model` wrote.
            label: If false, leave the pages' predictions as they are.

        Returns:
            What the model learnt from, and how many pages it labelled.

        Raises:
            ShiwakeError: The file is damaged, is not a model or is of a later release, a setting contradicts it,
                or a crawl is running.
        """
        from crawler.cluster.launchers import cluster_for
        from crawler.operations.labelling import label as label_all
        from crawler.operations.model_loading import load_into
        from pipelines.db.contract import MissingStore
        from pipelines.portable_model import PortableModel
        from pipelines.remembered import options_for

        options = Options(**self._given)
        with suppress(MissingStore), self._open() as (_, kept):
            options = kept
        portable = PortableModel.read(os.fspath(path), options, self._given)
        with self._open(create=True) as (store, options), cluster_for(options) as cluster:
            card = load_into(store, portable, scrapy_settings(self._settings), cluster)
            labelled = label_all(store, options_for(store, self._given), cluster) if label else 0
        return TrainResult(card.id, card.classifier, card.examples, card.categories, labelled)

    def labeller(self) -> "Labeller":
        """Load the store's model, unless it is loaded already.

        Returns:
            The model as it is now. Unlike `classify`, it does not look in the store for a newer one on each call.

        Raises:
            ShiwakeError: There is no model, or it was trained with other settings.
        """
        from pipelines.db.models import CURRENT_MODEL
        from pipelines.labeller import Labeller

        with self._model_lock, self._open() as (store, options):
            kept = self._labeller
            if not (kept and kept[0] == options and kept[1].card == CURRENT_MODEL.read(store)):
                kept = self._labeller = options, Labeller(store, options)
            return kept[1]

    @contextmanager
    def _open(self, *, create: bool = False, **overrides: Any) -> Iterator[tuple["Store", Options]]:
        from pipelines.remembered import options_for
        from pipelines.stores.opening import open_store

        with open_store(self.location, create=create) as store:
            yield store, options_for(store, self._given | overrides)

    def _open_for(self, names: Sequence[str]) -> AbstractContextManager[tuple["Store", Options]]:
        return self._open()
