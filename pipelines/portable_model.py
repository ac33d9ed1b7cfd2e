"""Taking a model out of one store and into another. The file may be a stranger's, so all of it is checked first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import asdict

from classifiers.documents import CategoryPath, Document, Terms
from classifiers.errors import DamagedModel, ShiwakeError
from classifiers.model import Model
from classifiers.registry import installed_names
from pipelines.db.contract import Store
from pipelines.db.models import ModelCard, new_model_id, save_model
from pipelines.db.tables import Category
from pipelines.formats.model_file import Analysis, Card, Header, Node, damaged, read_model_file, write_model_file
from pipelines.formats.trees.entries import Entry, category_rows
from pipelines.labeller import Labeller
from pipelines.labels.categories import replace_categories, stored_categories
from pipelines.options import Options, parse_option, setting_name
from pipelines.remembered import ANALYSIS_OPTIONS, analysis_fingerprint, options_for, remember
from pipelines.text.word_lists import read_words

# A tree takes memory by the square of each path's length. This allows half a million categories six deep.
_MOST_TREE_CELLS = 20_000_000


def save_to_file(store: Store, options: Options, name: str) -> ModelCard:
    """The held-out predictions stay behind, since they name the training pages."""
    labeller = Labeller(store, options)
    card, described = labeller.card, {row.path: row for row in stored_categories(store)}
    tree = [Node(row.path, row.description, row.keywords, row.other_names) for row in described.values()]
    tree += [Node(path) for path in labeller.model.tree.nodes if path not in described]
    kept, stopped = (tuple(sorted(read_words(each))) for each in (options.user_dictionary, options.stop_words))
    header = Header(
        Card(card.classifier, card.examples, card.trained_at, card.provisional, version("shiwake")),
        Analysis(options.analyzer, options.tag_weights, kept, stopped),
        tuple(tree),
    )
    write_model_file(name, header, labeller.model.to_bytes())
    return card


@dataclass(frozen=True)
class PortableModel:
    """A model file that has passed every check."""

    header: Header
    model: Model
    data: bytes

    @classmethod
    def read(cls, name: str, options: Options, given: Mapping[str, Any]) -> Self:
        """`options` say which plugin the user trusts, and `given` are the settings that they have just typed."""
        header, data = read_model_file(name)

        def admit(classifier: str, categories: Sequence[CategoryPath]) -> None:
            if classifier not in (*installed_names(), options.classifier):
                raise ShiwakeError(
                    f"{name} needs the classifier {classifier!r}, which is not an installed plugin. Install it or,"
                    " if that is a class that you trust, name it in SHIWAKE_CLASSIFIER"
                )
            if sum(len(path) ** 2 for path in categories) > _MOST_TREE_CELLS:
                raise damaged(name, "its tree is too large")

        try:
            model = Model.from_bytes(data, admit)
        except DamagedModel as error:
            raise damaged(name, "the classifier's data makes no sense") from error
        admit(model.classifier, [node.path for node in header.tree])
        model.plugin.check_sources(options.classifier_options)
        _try_out(name, model)
        (portable := cls(header, model, data))._check_settings(name, given)
        return portable

    @property
    def analysis_settings(self) -> dict[str, Any]:
        settings = asdict(self.header.analysis)
        return settings | {name: settings[name] or "" for name in ("user_dictionary", "stop_words")}

    @property
    def training_settings(self) -> dict[str, Any]:
        policy = self.model.policy
        return {
            "classifier": self.model.classifier,
            "link_weights": (policy.linked_weight, policy.further_weight),
            "min_precision": policy.min_precision,
            "none_of_these": policy.none_of_these,
        }

    @property
    def tree(self) -> list[Category]:
        return category_rows([Entry("", **asdict(node)) for node in self.header.tree])

    def install(self, store: Store) -> ModelCard:
        """Make it the store's model. Any pages there must have been analysed with its settings."""
        # Word lists that say the same stay the user's own files.
        is_alike = analyses_alike(options_for(store, {}), self.model)
        remember(store, self.training_settings | ({} if is_alike else self.analysis_settings))
        replace_categories(store, self.tree)
        saved, model = self.header.card, self.model
        card = ModelCard(
            id=new_model_id(),
            classifier=model.classifier,
            analysis=model.analysis,
            examples=saved.examples,
            categories=len(model.categories),
            provisional=False,
            trained_at=saved.trained_at,
            loaded=True,
        )
        save_model(store, card, {"model": self.data, "held out": msgspec.msgpack.encode({})})
        return card

    def _check_settings(self, name: str, given: Mapping[str, Any]) -> None:
        own = self.analysis_settings
        try:
            for setting, value in self.training_settings.items():
                parse_option(setting, value)
            is_same_tokenizer = analysis_fingerprint(Options(**own)) == self.model.analysis
        except ShiwakeError as error:
            raise damaged(name, str(error)) from None
        if not is_same_tokenizer:
            raise ShiwakeError(
                f"{name} was saved by shiwake {self.header.card.shiwake}, which cuts text into other terms than"
                f" this one; use that version, or train and save the model with this one"
            )
        at_odds = [each for each, value in self.training_settings.items() if given.get(each, value) != value]
        at_odds += [
            each
            for each in ANALYSIS_OPTIONS
            if each in given and not analyses_alike(Options(**own | {each: given[each]}), self.model)
        ]
        if at_odds:
            raise ShiwakeError(f"{name} was trained with another {setting_name(at_odds[0])}; leave that setting out")


def analyses_alike(options: Options, model: Model) -> bool:
    try:
        return analysis_fingerprint(options) == model.analysis
    except ShiwakeError:  # A word list's file is gone.
        return False


def _try_out(name: str, model: Model) -> None:
    """Parts that are each sound may not fit together. That must show now, and not in the middle of a crawl."""
    terms = model.vocabulary.terms[1:20]
    known = Terms(terms, [1.0] * len(terms))
    kinds = product(("http://a.invalid/", "http://a.invalid/inner"), ((), (known,)))
    pages = [Document(url, "a.invalid", "a", "a", known, linked) for url, linked in kinds]
    try:
        with np.errstate(all="ignore"):
            is_sound = bool(np.isfinite(model.probabilities(pages)).all())
            model.predict(pages)
            model.explain(pages[0], model.tree.nodes[0])
    except (ValueError, LookupError, ArithmeticError, TypeError):
        is_sound = False
    if not is_sound:
        raise damaged(name, "its parts do not fit together")
