"""One page to be judged against a topic, wherever it comes from."""

from dataclasses import dataclass

from pipelines.db.contract import Store
from pipelines.db.tables import Page, PageTerms, PageVector
from pipelines.formats.incoming import IncomingPage
from pipelines.search.index import SearchIndex
from pipelines.search.upkeep import page_terms
from pipelines.text.compounds import compounds


@dataclass(frozen=True)
class GivenPage:
    page: Page
    terms: PageTerms

    @classmethod
    def stored(cls, index: SearchIndex, store: Store, page: Page) -> "GivenPage":
        """`store` may be another than the index's, such as the one that a page was just fetched into."""
        vector = store.one(PageVector, page.key)
        words = zip(vector.terms, vector.counts, strict=True) if vector else ()
        runs = compounds(f"{page.title}\n{page.text}", index.analyser.tokenizer)
        return cls(page, page_terms(page.key, page.site, words, runs))

    @classmethod
    def read(cls, index: SearchIndex, incoming: IncomingPage) -> "GivenPage":
        from pipelines.corpus.offline_analysis import content_of

        content, _ = content_of(incoming, index.analyser)
        return cls(Page("", incoming.where, "", content.title, content.text, "", ""), index.terms_of(content))
