"""The outer cross-validation. Each fold is trained from nothing, so no fitted number has seen its test sites."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from classifiers.documents import CategoryPath, Document, Example
from classifiers.errors import ShiwakeError
from classifiers.evaluation import margins, metrics
from classifiers.evaluation.curves import CurveTally
from classifiers.evaluation.metrics import Answer
from classifiers.evaluation.results import Curve, Difference, Evaluation
from classifiers.evaluation.splitting import split_sites
from classifiers.evaluation.variants import Variant
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.policy import Policy
from classifiers.training import train

_PAGES_AT_ONCE = 200


def evaluate(
    examples: Iterable[Example],
    variants: Sequence[Variant] = (Variant(),),
    *,
    folds: int = 5,
    policy: Policy | None = None,
    categories: Sequence[CategoryPath] = (),
    names: Mapping[CategoryPath, Name] | None = None,
    unlabelled: Sequence[Document] = (),
    untagged: Iterable[Example] | None = None,
    quick: bool = False,
    threads: int = 1,
    progress: Callable[[str], None] = lambda step: None,
    answered: Callable[[Sequence[Answer]], None] = lambda answers: None,
) -> tuple[Evaluation, ...]:
    """A result for each variant, all on the same folds, and each after the first compared with the first.

    `examples` is read twice for each fold and never held, so it may be any object that streams them anew
    each time. `untagged` is the same pages with plain counts, for the variants without tags. A fold trains on
    none of the `unlabelled` pages of the sites that it tests. `answered` gets each variant's answers, page by page.
    """
    for variant in variants:
        variant.check()
        if "tags" in variant.without and untagged is None:
            raise ShiwakeError("A variant without tags needs the `untagged` examples.")
    if isinstance(examples, Iterator) or isinstance(untagged, Iterator):
        raise TypeError("the examples are read several times, so an iterator will not do")
    progress("Reading the labelled pages")
    fold_of = split_sites(examples, folds)
    results: list[Evaluation] = []
    first_pulls: dict[str, float] = {}
    for number, variant in enumerate(variants, 1):
        source = untagged if untagged is not None and "tags" in variant.without else examples
        rules = variant.adjust(policy or Policy())
        answers: list[Answer] = []
        tally = CurveTally()
        for fold in range(folds):
            progress(f"Evaluating {variant.name} ({number} of {len(variants)}), fold {fold + 1} of {folds}")
            seen = _part(source, fold_of, set(range(folds)) - {fold})
            others = (document for document in unlabelled if fold_of.get(document.site) != fold)
            model = train(
                seen,
                variant.classifier,
                variant.options,
                quick,
                policy=rules,
                categories=categories,
                names=names,
                unlabelled=others,
                threads=threads,
            ).model
            answers += _test(model, _part(source, fold_of, {fold}), tally)
            # Otherwise two models are in memory while the next one trains.
            del model
        answered(answers)
        pulls = margins.influences(answers)
        result = _measure(variant, folds, answers, tally.curves(), pulls)
        if results:
            gain = result.overall.hierarchical.f1 - results[0].overall.hierarchical.f1
            result = replace(result, difference=Difference(results[0].name, gain, margins.margin(pulls, first_pulls)))
        else:
            first_pulls = pulls
        results.append(result)
    return tuple(results)


def _part(examples: Iterable[Example], fold_of: Mapping[str, int], folds: set[int]) -> Iterator[Example]:
    """A site that a running crawl has added since the split is in no fold."""
    return (example for example in examples if any(example.paths) and fold_of.get(example.document.site) in folds)


def _test(model: Model, examples: Iterator[Example], tally: CurveTally) -> Iterator[Answer]:
    while batch := list(islice(examples, _PAGES_AT_ONCE)):
        documents = [example.document for example in batch]
        tally.add(model.tree, model.probabilities(documents), [example.paths for example in batch])
        for example, guesses in zip(batch, model.predict(documents), strict=True):
            page = example.document
            yield Answer(page.site, page.language or "", example.paths, guesses, page.url)


def _measure(
    variant: Variant, folds: int, answers: Sequence[Answer], curves: tuple[Curve, ...], pulls: Mapping[str, float]
) -> Evaluation:
    deepest = max(len(path) for answer in answers for path in answer.paths)
    return Evaluation(
        name=variant.name,
        classifier=variant.classifier,
        options=dict(variant.options),
        without=variant.without,
        folds=folds,
        sites=len(pulls),
        overall=metrics.summarise(answers),
        margin=margins.margin(pulls),
        difference=None,
        depths=tuple(metrics.at_depth(answers, depth) for depth in range(1, deepest + 1)),
        full_depth=metrics.at_depth(answers, None),
        calibration=metrics.reliability(answers),
        curves=curves,
        categories=metrics.by_category(answers),
        languages=metrics.by_language(answers),
        confusions=metrics.confusions(answers),
    )
