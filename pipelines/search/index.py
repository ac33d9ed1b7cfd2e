"""Which pages hold some words, and how many hold each."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence

from classifiers.errors import ShiwakeError
from pipelines.analysis import Analyser
from pipelines.db.contract import AllOf, Store
from pipelines.db.tables import Indexed, PageTerms, TermCount
from pipelines.options import Options
from pipelines.remembered import check_analysis
from pipelines.search.upkeep import index_form, lot_of, page_terms, refresh_index
from pipelines.text.compounds import compounds
from pipelines.text.content import Content

_MOST_CHARACTERS, _MOST_TERMS = 500, 20


class SearchIndex:
    """Covers all pages but junk and duplicates. Creating one updates the index; `progress` gets done and total."""

    def __init__(self, store: Store, options: Options, progress: Callable[[int, int], None] = lambda *_: None) -> None:
        check_analysis(store, options)
        self.store, self.analyser = store, Analyser(options)
        state = refresh_index(store, options, progress)
        self.size = state.pages
        self.mean_length = state.words / max(state.pages, 1)

    def keywords(self, text: str) -> list[str]:
        """The terms that a page must all have. Quotes and operators are punctuation like any other."""
        if len(text) > _MOST_CHARACTERS:
            raise ShiwakeError(f"a keyword may have at most {_MOST_CHARACTERS} characters")
        text = text.encode(errors="replace").decode()
        if any(
            word in ("OR", "NOT", "|") or word.startswith(("-", "−"))
            for word in unicodedata.normalize("NFKC", text).split()
        ):
            raise ShiwakeError("there is no OR, NOT or - here: several words always mean AND")
        terms = list(dict.fromkeys(map(index_form, self.analyser.tokenizer.terms(text))))
        if not terms:
            raise ShiwakeError(f"{text!r} has nothing to search for: stop words, numbers and signs are not indexed")
        if len(terms) > _MOST_TERMS:
            raise ShiwakeError(f"a keyword may have at most {_MOST_TERMS} words")
        return terms

    def matching(self, terms: Sequence[str]) -> list[str]:
        """The keys of the pages with all the terms, shuffled the same way each time: any first part is a sample."""
        return _shuffled(key for (key,) in self.store.tally(PageTerms, {"terms": AllOf(tuple(terms))}, ("key",)))

    def count(self, terms: Sequence[str]) -> int:
        return self.store.count(PageTerms, {"terms": AllOf(tuple(terms))})

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many pages have each term. One that none has is left out."""
        return {term: row.pages for term, row in self.store.get(TermCount, terms).items()}

    def pages(self, keys: Iterable[str]) -> dict[str, PageTerms]:
        return self.store.get(PageTerms, keys)

    def sample(self, size: int) -> list[str]:
        """The keys of so many pages, the same ones each time."""
        return [row.key for row in self.store.find(Indexed, {}, ("lot",), size)]

    def terms_of(self, content: Content, site: str = "") -> PageTerms:
        """For a page that is not in the store."""
        tokenizer = self.analyser.tokenizer
        vector, runs = tokenizer.vector(content.spans), compounds(f"{content.title}\n{content.text}", tokenizer)
        return page_terms("", site, zip(vector.terms, vector.counts, strict=True), runs)


def _shuffled(keys: Iterable[str]) -> list[str]:
    return sorted(keys, key=lambda key: (lot_of(key), key))
