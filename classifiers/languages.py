"""The languages that a model knows. Words from any other match its terms only by chance."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from classifiers.arrays import Flags
from classifiers.batch import Batch
from classifiers.documents import UNDETERMINED

# A text with fewer distinct terms is now and then given the wrong language.
SURE_TERMS = 30
LEAST_SHARE, LEAST_SURE_PAGES = 0.02, 5
# A short text is spared if the model knows this much of it.
FAMILIAR_COVERAGE = 0.6
_SCRIPTS = {"en": re.compile("[A-Za-z]"), "ja": re.compile("[ぁ-ヿ一-鿿]")}


def languages_of(pages: Batch, names: Sequence[str]) -> tuple[str, ...]:
    """Those of the pages, if they have any, and of the `names` of categories that have no examples."""
    seen, sure = Counter(pages.languages), Counter(compress(pages.languages, pages.term_counts >= SURE_TERMS))
    del seen[UNDETERMINED]
    common = {code for code in seen if seen[code] >= LEAST_SHARE * seen.total() or sure[code] >= LEAST_SURE_PAGES}
    # A name is too short to tell more than its script.
    named = {code for code, letter in _SCRIPTS.items() if any(map(letter.search, names))}
    return tuple(sorted(common | named)) if common else ()


def in_other_language(pages: Batch, known: Collection[str]) -> Flags:
    """No page is, for a model that does not know its own languages."""
    other = np.array([bool(known) and code != UNDETERMINED and code not in known for code in pages.languages], bool)
    return np.asarray(other & ((pages.term_counts >= SURE_TERMS) | (pages.coverage < FAMILIAR_COVERAGE)))
