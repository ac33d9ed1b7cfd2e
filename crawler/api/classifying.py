"""Classifying texts, files and URLs, with a store's model or with one from a file."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, cast, overload

from classifiers.errors import ShiwakeError
from crawler.api.arguments import FilePath, checked_options, file_names, scrapy_settings
from crawler.results import Classification
from pipelines.labels.verdict import Verdict
from pipelines.options import Options

if TYPE_CHECKING:
    from pipelines.db.contract import Store
    from pipelines.labeller import Labeller


class Classifying(ABC):
    """What `Corpus` and `ModelFile` share."""

    _reads_stored_pages: ClassVar[bool] = True

    def __init__(self, settings: Mapping[str, Any] | None) -> None:
        self._settings = {} if settings is None else settings
        self._given = checked_options(self._settings)
        # The tokenizer serves one thread at a time.
        self._model_lock = threading.RLock()

    @abstractmethod
    def labeller(self) -> "Labeller":
        """The model, loaded."""

    @abstractmethod
    def _open_for(self, names: Sequence[str]) -> AbstractContextManager[tuple["Store", Options]]:
        """The store and options with which to read these files and URLs."""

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

        labeller, settings, named = self.labeller(), scrapy_settings(self._settings), file_names(names)
        fresh = fetch or not self._reads_stored_pages
        with self._open_for(named) as (store, options):
            restore_settings(settings, store)
            for name, found in pages_named(settings, store, options, named, depth, fresh=fresh, several=True):
                if isinstance(found, ShiwakeError):
                    yield Classification(name, [], str(found))
                    continue
                with self._model_lock:
                    verdicts = (
                        labeller.classify_stored(*found) if isinstance(found, tuple) else labeller.classify_page(found)
                    )
                yield Classification(name, verdicts)


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise ShiwakeError(f"only strings can be classified, not {type(text).__name__}")
    return text
