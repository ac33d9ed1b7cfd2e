"""Figures from pages' true and predicted paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from classifiers.documents import CategoryPath, Guess
from classifiers.evaluation.results import Bin, Category, Confusion, Figures, Language, Reliability, Summary, share
from classifiers.tree import lineage, most_specific

BINS = 10
MOST_CONFUSIONS = 20


def nodes_on(paths: Iterable[CategoryPath]) -> set[CategoryPath]:
    return {node for path in paths for node in lineage(path)}


@dataclass(frozen=True, slots=True)
class Answer:
    """What a model said of a page whose site it had not seen."""

    site: str
    language: str
    paths: Sequence[CategoryPath]
    guesses: Sequence[Guess]
    url: str = ""

    @property
    def predicted(self) -> list[CategoryPath]:
        return [guess.path for guess in self.guesses]

    def nodes(self) -> tuple[set[CategoryPath], set[CategoryPath]]:
        """Those on the true paths, and those on the predicted ones."""
        return nodes_on(self.paths), nodes_on(self.predicted)

    def confusion(self) -> tuple[CategoryPath, CategoryPath] | None:
        """The nearest label and the best prediction, if that is wrong. Stopping at a right parent is not."""
        if self.guesses and (best := self.guesses[0].path) not in nodes_on(self.paths):
            return _nearest(self.paths, best), best
        return None


def summarise(answers: Sequence[Answer]) -> Summary:
    covered = [answer for answer in answers if answer.guesses]
    right = sum(answer.guesses[0].path[:1] in nodes_on(answer.paths) for answer in covered)
    pages = len(answers)
    return Summary(pages, share(len(covered), pages), share(right, pages), _overlap(map(Answer.nodes, answers)))


def at_depth(answers: Sequence[Answer], depth: int | None) -> Figures:
    """Paths are cut to `depth` names, or left whole for None, and must then be equal."""

    def cut(paths: Sequence[CategoryPath]) -> set[CategoryPath]:
        return {path[:depth] for path in most_specific(paths)}

    return _overlap((cut(answer.paths), cut(answer.predicted)) for answer in answers)


def reliability(answers: Sequence[Answer]) -> Reliability:
    """A score claims that the page is in the category or below it, so an ancestor of a label is right."""
    binned: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for answer in answers:
        true = nodes_on(answer.paths)
        for guess in answer.guesses:
            binned[min(max(int(guess.score * BINS), 0), BINS - 1)].append((guess.score, guess.path in true))
    bins = tuple(
        Bin(number / BINS, (number + 1) / BINS, len(members), *map(fmean, zip(*members, strict=True)))
        for number, members in sorted(binned.items())
    )
    gaps = sum(each.predictions * abs(each.score - each.accuracy) for each in bins)
    return Reliability(share(gaps, sum(each.predictions for each in bins)), bins)


def by_category(answers: Sequence[Answer]) -> tuple[Category, ...]:
    correct, predicted, true = (Counter[CategoryPath]() for _ in range(3))
    for truth, guessed in map(Answer.nodes, answers):
        correct.update(truth & guessed)
        predicted.update(guessed)
        true.update(truth)
    nodes = sorted(true.keys() | predicted.keys())
    return tuple(Category(node, Figures.of(correct[node], predicted[node], true[node])) for node in nodes)


def by_language(answers: Sequence[Answer]) -> tuple[Language, ...]:
    groups: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        groups[answer.language].append(answer)
    commonest = sorted(groups, key=lambda code: (-len(groups[code]), code))
    return tuple(Language(code, summarise(groups[code])) for code in commonest)


def confusions(answers: Sequence[Answer]) -> tuple[Confusion, ...]:
    pairs = Counter(filter(None, map(Answer.confusion, answers)))
    commonest = sorted(pairs, key=lambda pair: (-pairs[pair], pair))[:MOST_CONFUSIONS]
    return tuple(Confusion(*pair, pairs[pair]) for pair in commonest)


def _nearest(paths: Sequence[CategoryPath], target: CategoryPath) -> CategoryPath:
    return max(sorted(paths), key=lambda path: len(nodes_on([path]) & nodes_on([target])))


def _overlap(pages: Iterable[tuple[set[CategoryPath], set[CategoryPath]]]) -> Figures:
    correct = predicted = true = 0
    for truth, guessed in pages:
        correct += len(truth & guessed)
        predicted += len(guessed)
        true += len(truth)
    return Figures.of(correct, predicted, true)
