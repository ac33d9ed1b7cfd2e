"""Cross-validating classifiers on a store's listed pages. Its pages, labels and model stay as they are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from classifiers.documents import Example
from classifiers.evaluation import Evaluation, Variant, evaluate
from classifiers.evaluation.metrics import Answer
from classifiers.evaluation.variants import SWITCHES
from pipelines.analysis import Analyser
from pipelines.corpus.documents import examples_of
from pipelines.corpus.names import listed_categories, names_of
from pipelines.corpus.unlabelled import unlabelled_sample
from pipelines.db.contract import Store
from pipelines.learning import policy_of, training_threads
from pipelines.options import Options
from pipelines.remembered import check_analysis

# A term in a list takes about 100 bytes with its weight, so this is about 300 MB.
MOST_TERMS_HELD = 3_000_000
_CHARACTERS_PER_TERM = 50


def evaluate_store(
    store: Store,
    options: Options,
    classifiers: Sequence[str] = (),
    without: Sequence[str] = (),
    *,
    folds: int = 5,
    quick: bool = False,
    progress: Callable[[str], None] = lambda step: None,
    answered: Callable[[Sequence[Answer]], None] = lambda answers: None,
) -> tuple[Evaluation, ...]:
    """`classifiers` and `without` take what the command's options of those names do."""
    check_analysis(store, options)
    analyser = Analyser(options)
    return evaluate(
        _Examples(store, analyser, tag_weights=True),
        variants_of(options, classifiers, without),
        folds=folds,
        policy=policy_of(options),
        categories=sorted(listed_categories(store)),
        names=names_of(store, analyser.tokenizer),
        unlabelled=list(unlabelled_sample(store)),
        untagged=_Examples(store, analyser, tag_weights=False),
        quick=quick,
        threads=training_threads(options),
        progress=progress,
        answered=answered,
    )


def variants_of(options: Options, classifiers: Sequence[str], without: Sequence[str]) -> list[Variant]:
    """Each classifier as it is, and then with each of `without` switched off."""
    variants: list[Variant] = []
    for named in map(Variant.parse, classifiers or [options.classifier]):
        stored = options.classifier_options if named.classifier == options.classifier else {}
        for switches in [(), *map(_switches, without)]:
            variant = replace(named, options={**stored, **named.options}, without=switches)
            if variant not in variants:
                variants.append(variant)
    return variants


def _switches(text: str) -> tuple[str, ...]:
    """In one order however they were typed. An unknown one is kept, to be refused by name."""
    words = {word.strip() for word in text.lower().split(",")}
    return (*(switch for switch in SWITCHES if switch in words), *sorted(words.difference(SWITCHES)))


class _Examples:
    """A small store's examples are read once. A large one's are streamed anew for every pass."""

    def __init__(self, store: Store, analyser: Analyser, tag_weights: bool) -> None:
        self._store, self._analyser, self._tag_weights = store, analyser, tag_weights
        self._held: list[Example] | None = None
        self._too_many = False

    def __iter__(self) -> Iterator[Example]:
        if self._held is not None:
            yield from self._held
            return
        held, size = [], 0
        for _, example in examples_of(self._store, self._analyser, tag_weights=self._tag_weights):
            if not self._too_many:
                held.append(example)
                size += _size(example)
                if size > MOST_TERMS_HELD:
                    self._too_many, held = True, []
            yield example
        if not self._too_many:
            self._held = held


def _size(example: Example) -> int:
    page = example.document
    parts = (page.terms, example.description, *page.linked, *page.further)
    return sum(len(part.terms) for part in parts if part) + len(page.text) // _CHARACTERS_PER_TERM
