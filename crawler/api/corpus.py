"""`Corpus`: a store's pages and model, from Python.

Each method imports what it needs, so that importing the API loads neither Scrapy nor NumPy.
"""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Self, cast, overload

from classifiers.errors import ShiwakeError
from crawler.api.arguments import (
    Categories,
    Category,
    FilePath,
    Words,
    category_names,
    checked_options,
    file_names,
    scrapy_settings,
    words,
)
from crawler.results import Classification, ExportResult, ImportResult, PageRecord, TrainResult
from pipelines.labels.verdict import Verdict
from pipelines.options import Options, parse_option

if TYPE_CHECKING:
    from pipelines.corpus.export_records import Selection
    from pipelines.db.contract import Store
    from pipelines.labeller import Labeller


class Corpus:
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
        self._settings = {} if settings is None else settings
        self._given = checked_options(self._settings)
        if location is not None:
            self._given["store"] = parse_option("store", os.fspath(location), "the location")
        self._labeller: tuple[Options, Labeller] | None = None
        # The tokenizer serves one thread at a time.
        self._model_lock = threading.RLock()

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

    def pages(
        self,
        *,
        category: Categories = (),
        predicted: Categories = (),
        source: Words = (),
        language: Words = (),
        min_score: float | None = None,
        split: Words = (),
        split_ratio: str | Sequence[float] = (80, 10, 10),
        include_all: bool = False,
        main_text: bool = True,
        vectors: bool = False,
    ) -> Iterator[PageRecord]:
        """Iterate over the stored pages in order of URL, with one batch in memory at a time.

        A page must pass every filter. A filter takes one value, or a list of which any may match.

        Args:
            category: Only pages labelled in or below this category: `"Arts/Music"` or `("Arts", "Music")`.
            predicted: Only pages predicted in or below this category.
            source: Only this label source: `reviewed`, `listed`, `inherited` or `none`.
            language: Only this language, such as `ja` or `en`.
            min_score: Only pages with a prediction of at least this score, from 0 to 1.
            split: Only this split: `train`, `validation` or `test`.
            split_ratio: The shares of sites in those three splits.
            include_all: Add the empty, junk and duplicate pages.
            main_text: Give the main text. If false, give all visible text.
            vectors: Add each page's terms, counts and weights as `vector`.

        Returns:
            Dictionaries with the fields that `shiwake export` writes.

        Raises:
            ShiwakeError: A filter is invalid, or names a category that the tree lacks.
        """
        from pipelines.corpus.export_records import export_records

        selection = self._select(category, predicted, source, language, min_score, split, split_ratio, include_all)

        def records() -> Iterator[Any]:
            with self._open() as (store, _):
                yield from export_records(store, selection, vectors=vectors, main_text=main_text)

        return records()

    def export(
        self,
        path: FilePath,
        *,
        format: str | None = None,
        dataset: bool = False,
        shard_size: int | None = None,
        category: Categories = (),
        predicted: Categories = (),
        source: Words = (),
        language: Words = (),
        min_score: float | None = None,
        split: Words = (),
        split_ratio: str | Sequence[float] = (80, 10, 10),
        include_all: bool = False,
        main_text: bool | None = None,
        vectors: bool = False,
    ) -> ExportResult:
        """Write pages to a file or a data set folder, which is replaced whole or not at all.

        The arguments from `category` on are those of `pages`.

        Args:
            path: The file. `.gz` and `.xz` are compressed, and `-` is standard output.
            format: `jsonl`, `fasttext` or `warc`. By default `warc` for `.warc` and `.warc.gz`, otherwise `jsonl`.
            dataset: Make `path` a folder of shards, with a manifest and a data card.
            shard_size: Pages in each shard of a data set. By default 50,000.

        Returns:
            How many pages were written, and how many were left out for each reason.

        Raises:
            ShiwakeError: The arguments are invalid or do not go together, or `path` cannot be written.
        """
        from crawler.operations.exporting import checked_format, write_export
        from pipelines.exporting.export import Export

        name = os.fspath(path)
        kind = checked_format(
            name, format, dataset=dataset, shard_size=shard_size, vectors=vectors, main_text=main_text
        )
        selection = self._select(category, predicted, source, language, min_score, split, split_ratio, include_all)
        with self._open() as (store, options):
            export = Export(store, options, selection, vectors=vectors, main_text=main_text is not False)
            return write_export(export, name, kind, dataset=dataset, shard_size=shard_size)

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
            files: One file or several. They may end in `.gz` or `.xz`.
            format: For pages `jsonl`, `warc` or `wacz`; for listings `curlie`, `dmoz`, `bookmarks`, `markdown`,
                `opml` or `csv`. By default each file's name and first bytes tell.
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
            return import_files(store, options, names, choices)

    def train(self, classifier: str | None = None, *, categories: Categories = (), label: bool = True) -> TrainResult:
        """Train on the listed and reviewed pages, store the model, and label every page with it.

        Args:
            classifier: A plugin's name or dotted path, which the store remembers. By default `SHIWAKE_CLASSIFIER`.
            categories: Further categories, for a plugin that can work from their names alone.
            label: If false, leave the pages' predictions as they are.

        Returns:
            What the model learnt from, and how many pages it labelled.

        Raises:
            ShiwakeError: There is nothing to learn from, or the classifier is unknown or refuses its options.
        """
        from crawler.cluster.launchers import cluster_for
        from crawler.operations.labelling import check_training, relabel, train
        from pipelines.category_paths import parse_path
        from pipelines.db.notes import REVISION
        from pipelines.remembered import TRAINING_OPTIONS, remember

        paths = [parse_path(name) for name in category_names(categories)]
        chosen = {} if classifier is None else {"classifier": classifier}
        with self._open(create=bool(paths), **chosen) as (store, options):
            check_training(options, paths)
            with cluster_for(options) if label else nullcontext() as cluster:
                revision, card = REVISION.read(store), train(store, options, paths)
                remember(store, {name: getattr(options, name) for name in TRAINING_OPTIONS})
                if chosen:
                    # Otherwise this object's own settings would refuse the new model.
                    self._given.pop("classifier", None)
                labelled = relabel(store, options, cluster, revision) if label else 0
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

    # A string is also an iterable of strings, so the overloads overlap; the first that fits is the one that runs.
    @overload
    def classify(self, text: str, *, title: str = "", url: str = "") -> list[Verdict]: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, *, html: str, title: str = "", url: str = "") -> list[Verdict]: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, text: Iterable[str], *, title: str = "", url: str = "") -> list[list[Verdict]]: ...
    @overload
    def classify(self, *, html: Iterable[str], title: str = "", url: str = "") -> list[list[Verdict]]: ...

    def classify(
        self,
        text: str | Iterable[str] | None = None,
        *,
        html: str | Iterable[str] | None = None,
        title: str = "",
        url: str = "",
    ) -> list[Verdict] | list[list[Verdict]]:
        """Predict the categories of one text or many. Nothing is stored or fetched.

        Args:
            text: A plain text, or an iterable of them. Many are scored in batches, which is faster than a loop.
            html: The same for HTML, in place of `text`.
            title: The title of each text that has none of its own.
            url: The address of each text, for URL rules and for plugins that read it.

        Returns:
            For one text the accepted categories, best first, or an empty list if none fits. For many, one such
            list for each, in order.

        Raises:
            ShiwakeError: There is no model, it was trained with other settings, or the arguments are invalid.
        """
        from pipelines.labeller import NOWHERE, page_from_text
        from pipelines.net.urls import resolve

        if (text is None) == (html is None):
            raise ShiwakeError("give text or html, one of the two")
        if not (address := resolve(url or NOWHERE)):
            raise ShiwakeError(f"{url} is not a web address")
        given = cast(str | Iterable[str], text if html is None else html)
        sources = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
        pages = (page_from_text(_checked_text(each), html is not None, title, address) for each in sources)
        with self._model_lock:
            verdicts = self.labeller().classify_pages(pages)
        return verdicts[0] if isinstance(given, str) else verdicts

    def classify_files(
        self, names: FilePath | Iterable[FilePath], *, fetch: bool = False, depth: int = 0
    ) -> Iterator[Classification]:
        """Predict the categories of files and URLs, as `shiwake classify` does. No page is stored.

        Args:
            names: URLs, files of HTML or text, or files of pages (JSON Lines, WARC, WACZ).
            fetch: Fetch a URL even if the store holds it.
            depth: Also fetch the pages so many links away, as context.

        Yields:
            A result for each page, in order. One that cannot be read has an `error` and does not stop the others.

        Raises:
            ShiwakeError: There is no model, or it was trained with other settings.
        """
        from crawler.operations.classifying import pages_named
        from crawler.state.kept_settings import restore_settings

        labeller, settings = self.labeller(), scrapy_settings(self._settings)
        with self._open() as (store, options):
            restore_settings(settings, store)
            for name, found in pages_named(
                settings, store, options, file_names(names), depth, fresh=fetch, several=True
            ):
                if isinstance(found, ShiwakeError):
                    yield Classification(name, [], str(found))
                    continue
                with self._model_lock:
                    verdicts = (
                        labeller.classify_stored(*found) if isinstance(found, tuple) else labeller.classify_page(found)
                    )
                yield Classification(name, verdicts)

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

    def _select(
        self,
        category: Categories,
        predicted: Categories,
        source: Words,
        language: Words,
        min_score: float | None,
        split: Words,
        split_ratio: str | Sequence[float],
        include_all: bool,
    ) -> "Selection":
        from crawler.operations.exporting import checked_selection

        with self._open() as (store, _):
            return checked_selection(
                store,
                categories=category_names(category),
                predicted=category_names(predicted),
                sources=words(source),
                languages=words(language),
                min_score=min_score,
                splits=words(split),
                split_ratio=split_ratio if isinstance(split_ratio, str) else ",".join(map(str, split_ratio)),
                everything=include_all,
            )


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise ShiwakeError(f"only strings can be classified, not {type(text).__name__}")
    return text
