"""How likely each stored page is to belong to one category."""

import re
from collections.abc import Sequence

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import is_under, loose_name, show_path
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page
from pipelines.labeller import Labeller
from pipelines.labels.page_labels import labels_of
from pipelines.options import Options
from pipelines.reviewing.categories import CategoryIndex


class Relevance:
    def __init__(self, store: Store, options: Options, typed: CategoryPath) -> None:
        self._store, self._model = store, Labeller(store, options).model
        self.category = _node_named(typed, self._model.tree.nodes)

    def of(self, keys: Sequence[str]) -> dict[str, float]:
        """Editors and reviewers are believed, and the model judges the rest. Junk is left out."""
        sound = [key for key, row in self._store.get(Digest, keys).items() if row.junk in ("", "empty")]
        pages = self._store.find(Page, {"key": sound}, ("key",))
        column = self._model.tree.node_numbers[self.category]
        chances = self._model.probabilities(documents_of(self._store, pages))[:, column].clip(0, 1)
        relevance = {page.key: float(chance) for page, chance in zip(pages, chances, strict=True)}
        for key, labels in labels_of(self._store, {page.key: page.site for page in pages}).items():
            if labels.source in ("listed", "reviewed"):
                relevance[key] = float(any(is_under(path, self.category) for path in labels.paths))
        return relevance


def _spelling(path: str) -> list[str]:
    return [name.strip() for name in re.split("[/>]", loose_name(path))]


def _node_named(typed: CategoryPath, nodes: Sequence[CategoryPath]) -> CategoryPath:
    if typed in nodes:
        return typed
    # Tree files and the table by site join names with " > ".
    spelling = _spelling("/".join(typed))
    alike = [node for node in nodes if _spelling("/".join(node)) == spelling]
    if len(alike) == 1:
        return alike[0]
    index = CategoryIndex()
    index.reset(nodes)
    near = index.search(typed[-1], 5) or [node for node in nodes if len(node) == 1][:5]
    raise ShiwakeError(f"the model has no category {show_path(typed)}; it has {', '.join(map(show_path, near))}")
