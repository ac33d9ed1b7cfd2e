"""A trained plugin with its tree, vocabulary and calibration. Crawl workers import this, so it stays light."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import numpy as np

from classifiers.arrays import Flags, Floats, Indices, PackedSparse, Sparse, pack, runs, unpack
from classifiers.batch import Batch
from classifiers.calibration import Calibration
from classifiers.counting import CountsBuilder
from classifiers.decisions import decide
from classifiers.documents import CategoryPath, Document, Guess
from classifiers.emphasis import Emphasis
from classifiers.errors import DamagedModel, ShiwakeError
from classifiers.evidence import Evidence
from classifiers.languages import in_other_language
from classifiers.model_file import seal, unseal
from classifiers.multi_label import count_companions
from classifiers.outliers import Outliers, SavedOutliers
from classifiers.plugin import Classifier
from classifiers.policy import DEFAULT_POLICY, Policy
from classifiers.registry import find_classifier
from classifiers.tree import Tree
from classifiers.verdicts import PageDecision
from classifiers.vocabulary import Vocabulary

# Pages times nodes scored at once: few enough to stay in the processor's cache.
CELLS_AT_ONCE = 200_000

Documents = Sequence[Document] | Batch


class _Saved(msgspec.Struct, frozen=True):
    classifier: str
    plugin: bytes
    categories: tuple[CategoryPath, ...]
    category_sizes: list[int]
    terms: list[str]
    rarity: bytes
    calibration: Calibration
    policy: Policy
    analysis: str
    companions: PackedSparse | None = None
    emphasis: Emphasis = Emphasis()
    languages: tuple[str, ...] = ()
    outliers: SavedOutliers | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Predicts and explains the categories of documents, and saves itself as bytes."""

    classifier: str
    plugin: Classifier[Any]
    tree: Tree
    category_sizes: Indices
    vocabulary: Vocabulary
    calibration: Calibration
    companions: Sparse
    emphasis: Emphasis
    languages: tuple[str, ...] = ()
    """Those that it learnt from. Empty if it is not bound to any."""
    outliers: Outliers | None = None
    policy: Policy = DEFAULT_POLICY
    analysis: str = ""
    """An opaque fingerprint of the tokenizer and tag weights that made the examples' terms."""

    @property
    def categories(self) -> tuple[CategoryPath, ...]:
        """The paths that held examples or were named, sorted. A prediction may also be an ancestor of one."""
        return self.tree.categories

    def read(self, documents: Documents) -> Batch:
        """Counts their terms, which is half the work of a question. Give the result to ask several."""
        if isinstance(documents, Batch):
            return documents
        builder = CountsBuilder(self.vocabulary.numbers, self.plugin.reads_text, self.policy, self.emphasis)
        for document in documents:
            builder.add(document)
        return Batch(
            builder.build(len(self.vocabulary)).under(self.emphasis), np.arange(len(documents)), self.vocabulary
        )

    def predict(self, documents: Documents) -> list[list[Guess]]:
        """Each document's accepted categories, best first; none for an empty, foreign or doubtful page."""
        return [guesses for run in self._split(self.read(documents)) for guesses in self._label_run(run)]

    def probabilities(self, documents: Documents) -> Floats:
        """A row for each document and a column for each of `tree.nodes`; zeros if it has no known terms."""
        rows: list[Floats] = [np.zeros((0, len(self.tree.nodes)), np.float32)]
        for evidence, _, rough in map(self._weigh, self._split(self.read(documents))):
            rows.append(self.calibration.corrected(rough) * (evidence.known_terms > 0)[:, None])
        return np.concatenate(rows)

    def explain(self, document: Document | Batch, path: CategoryPath, limit: int = 10) -> list[tuple[str, float]]:
        """The terms that speak most for a node of the tree, strongest first, on the plugin's own scale."""
        if path not in self.tree.node_numbers:
            raise ShiwakeError(f"The model has no category {'/'.join(path)!r}.")
        votes = self.plugin.explain(document if isinstance(document, Batch) else self.read([document]), path)
        ranked = sorted(votes, key=lambda column: -votes[column])[:limit]
        return [(self.vocabulary.terms[column], votes[column]) for column in ranked if votes[column] > 0]

    def _split(self, pages: Batch) -> Iterator[Batch]:
        length = max(1, CELLS_AT_ONCE // len(self.tree.nodes))
        return (pages.take(run) for run in runs(len(pages), length) if len(run))

    def _weigh(self, pages: Batch) -> tuple[Evidence, Floats, Floats]:
        """The plugin's scores, each category's share, and each node's rough probability."""
        evidence = Evidence.gather(self.plugin, pages, self.category_sizes)
        shares = self.calibration.shares(evidence, pages)
        return evidence, shares, self.calibration.rough(shares, evidence, self.companions, self.tree)

    def _belongs_nowhere(self, pages: Batch, evidence: Evidence, shares: Floats) -> Flags:
        nowhere = in_other_language(pages, self.languages)
        if self.calibration.floors:
            nowhere |= self.calibration.floors.foreign(evidence)
        if self.outliers:
            nowhere |= self.outliers.among(pages) & ~self.outliers.spares(shares)
        return nowhere

    def _label_run(self, pages: Batch) -> list[list[Guess]]:
        evidence, shares, rough = self._weigh(pages)
        probabilities, tree = self.calibration.corrected(rough), self.tree
        decisions = self.plugin.decide(pages)
        if decisions is None:
            decisions = decide(rough, tree, self.calibration.stretch is not None, probabilities)
        placed = evidence.known_terms > 0
        if self.policy.none_of_these:
            placed &= ~self._belongs_nowhere(pages, evidence, shares)
        verdicts = zip(pages.urls, decisions, tree.sum_up(shares), probabilities, placed, strict=True)
        return [PageDecision(*parts).under(self.policy, tree) for parts in verdicts]

    def to_bytes(self) -> bytes:
        saved = _Saved(
            classifier=self.classifier,
            plugin=self.plugin.to_bytes(),
            categories=self.categories,
            category_sizes=self.category_sizes.tolist(),
            terms=list(self.vocabulary.terms),
            rarity=pack(self.vocabulary.rarity),
            calibration=self.calibration,
            policy=self.policy,
            analysis=self.analysis,
            companions=PackedSparse.of(self.companions),
            emphasis=self.emphasis,
            languages=self.languages,
            outliers=self.outliers.saved() if self.outliers else None,
        )
        return seal(msgspec.msgpack.encode(saved))

    @classmethod
    def from_bytes(cls, data: bytes, admit: Callable[[str, Sequence[CategoryPath]], None] | None = None) -> Self:
        """`admit` may refuse the plugin's name and the categories, before anything is imported or built."""
        try:
            saved = msgspec.msgpack.decode(unseal(data), type=_Saved)
            if admit:
                admit(saved.classifier, saved.categories)
            tree = Tree(saved.categories)
            sizes = np.array(saved.category_sizes).reshape(len(tree.categories))
            vocabulary = Vocabulary(saved.terms, unpack(saved.rarity, len(saved.terms)))
            plugin = find_classifier(saved.classifier).from_bytes(saved.plugin, tree)
            companions = saved.companions.unpack() if saved.companions else count_companions(tree, [])
            outliers = Outliers.restore(saved.outliers, vocabulary, len(sizes)) if saved.outliers else None
        except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
            raise DamagedModel from error
        return cls(
            saved.classifier,
            plugin,
            tree,
            sizes,
            vocabulary,
            saved.calibration,
            companions,
            saved.emphasis,
            saved.languages,
            outliers,
            saved.policy,
            saved.analysis,
        )
