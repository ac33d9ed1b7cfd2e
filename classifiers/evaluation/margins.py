"""The sampling margin of hierarchical F1. It is taken over sites, since a site's pages tend to err together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from classifiers.evaluation.metrics import Answer
from classifiers.evaluation.results import share

_NORMAL_95 = 1.96


def influences(answers: Sequence[Answer]) -> dict[str, float]:
    """How far each site pulls F1, which is a ratio of two sums, from its overall value."""
    shared, sizes = Counter[str](), Counter[str]()
    for answer in answers:
        true, predicted = answer.nodes()
        shared[answer.site] += 2 * len(true & predicted)
        sizes[answer.site] += len(true) + len(predicted)
    total = sizes.total()
    f1 = share(shared.total(), total)
    return {site: share(shared[site] - f1 * size, total) for site, size in sizes.items()}


def margin(pulls: Mapping[str, float], less: Mapping[str, float] | None = None) -> float:
    """Half the 95% interval of one variant's F1, or of its difference from another's on the same sites."""
    squares = math.fsum((pull - (less or {}).get(site, 0.0)) ** 2 for site, pull in pulls.items())
    return _NORMAL_95 * math.sqrt(squares * share(len(pulls), len(pulls) - 1))
