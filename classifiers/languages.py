"""The languages that a model knows. Words from any other match its terms only by chance."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from classifiers.arrays import Flags
from classifiers.batch import Batch

UNDETERMINED = "und"
# A text with fewer distinct terms is now and then given the wrong language.
SURE_TERMS = 30
LEAST_SHARE, LEAST_SURE_PAGES = 0.02, 20
# A short text is spared if the model knows this much of it.
FAMILIAR_COVERAGE = 0.6


def languages_of(pages: Batch) -> set[str]:
    seen, sure = Counter(pages.languages), Counter(pages.take(np.flatnonzero(pages.term_counts >= SURE_TERMS)).languages)
    common = {code for code in seen if seen[code] >= LEAST_SHARE * len(pages) or sure[code] >= LEAST_SURE_PAGES}
    return common - {UNDETERMINED}


def in_other_language(pages: Batch, known: Collection[str]) -> Flags:
    """No page is, for a model that does not know its own languages."""
    other = np.array([bool(known) and code != UNDETERMINED and code not in known for code in pages.languages], bool)
    return other & ((pages.term_counts >= SURE_TERMS) | (pages.coverage < FAMILIAR_COVERAGE))
