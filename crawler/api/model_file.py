"""`ModelFile`: a saved model, used with no store."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from crawler.api.arguments import FilePath
from crawler.api.classifying import Classifying
from pipelines.options import Options

if TYPE_CHECKING:
    from pipelines.db.contract import Store
    from pipelines.labeller import Labeller


class ModelFile(Classifying):
    """A model that `shiwake model save` or `Corpus.save_model` wrote. It classifies as a `Corpus` does.

    Args:
        path: The file, which is read at once.
        settings: As for `Corpus`. The model brings its own tokenizer and prediction settings.

    Raises:
        ShiwakeError: The file is damaged, is not a model or is of a later release, or a setting contradicts it.
    """

    _reads_stored_pages = False

    def __init__(self, path: FilePath, settings: Mapping[str, Any] | None = None) -> None:
        from pipelines.db.connecting import IN_MEMORY
        from pipelines.labeller import Labeller
        from pipelines.portable_model import PortableModel
        from pipelines.stores.opening import open_store

        super().__init__(settings)
        portable = PortableModel.read(os.fspath(path), Options(**self._given), self._given)
        self._analysis = portable.analysis_settings
        with open_store(IN_MEMORY, create=True) as scratch:
            portable.install(scratch)
            self._labeller = Labeller(scratch)

    @property
    def categories(self) -> tuple[tuple[str, ...], ...]:
        """Every category that it can predict, inner ones included."""
        return self._labeller.model.tree.nodes

    def labeller(self) -> "Labeller":
        """The loaded model."""
        return self._labeller

    @contextmanager
    def _open_for(self, names: Sequence[str]) -> Iterator[tuple["Store", Options]]:
        """Where there is a store, fetching still keeps to its block list, contact and lease."""
        from pipelines.db.connecting import IN_MEMORY
        from pipelines.db.contract import MissingStore
        from pipelines.remembered import options_for
        from pipelines.stores.opening import open_store

        with ExitStack() as stack:
            store = None
            if any("://" in name for name in names):
                with suppress(MissingStore):
                    store = stack.enter_context(open_store(Options(**self._given).store))
            store = store or stack.enter_context(open_store(IN_MEMORY, create=True))
            yield store, replace(options_for(store, self._given), **self._analysis)
