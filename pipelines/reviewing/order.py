"""Which pages are most worth a person's time. Knows nothing of stores, so that it can be simulated."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from classifiers.documents import CategoryPath, Guess
from pipelines.category_paths import is_under
from pipelines.labels.page_labels import Labels

_MISFILED_FROM, _SURE_FROM = 0.5, 0.8


class Reason(IntEnum):
    MISFILED = 0
    UNCERTAIN = 1
    ROUTINE = 2


@dataclass(frozen=True, slots=True)
class Candidate:
    key: str
    site: str
    reason: Reason
    urgency: float


def assess(labels: Labels, guesses: Sequence[Guess], known: Collection[CategoryPath]) -> tuple[Reason, float]:
    """Why to look at a page, and how urgently. `known` holds the categories that the model could have given."""
    best = guesses[0].score if guesses else 0.0
    agrees = any(is_under(path, each.path) or is_under(each.path, path) for path in labels.paths for each in guesses)
    if labels.source == "listed":
        if agrees:
            return Reason.ROUTINE, 1 - best
        if best >= _MISFILED_FROM and all(path in known for path in labels.paths):
            return Reason.MISFILED, best
    # A model that stops at a parent is unsure of the category, however sure it is of the parent.
    certainty = best if guesses and guesses[0].path in known else best / 2
    return Reason.UNCERTAIN if certainty < _SURE_FROM else Reason.ROUTINE, 1 - certainty


def in_order(candidates: Iterable[Candidate]) -> list[str]:
    """Within a reason, sites take turns: a site's second page teaches less than another site's first."""
    turns = Counter[tuple[Reason, str]]()
    places: list[tuple[Reason, int, int, str]] = []
    for each in sorted(candidates, key=lambda each: (-each.urgency, each.key)):
        turns[each.reason, each.site] += 1
        places.append((each.reason, turns[each.reason, each.site], len(places), each.key))
    return [place[-1] for place in sorted(places)]
