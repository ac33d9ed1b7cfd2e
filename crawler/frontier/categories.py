"""From a category page that was read to the category pages that are to be read next."""

from collections import Counter

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from crawler.directory.reading import Reading
from crawler.frontier import offers, traps
from crawler.frontier.claims import Claims
from crawler.frontier.link_rules import LISTING_CAP, LinkRules
from crawler.frontier.listings import Filed
from pipelines.stores.contract import Store, Where
from pipelines.stores.tables import Entry, Outcome
from pipelines.urls import url_key


class CategoryBatch:
    def __init__(self, store: Store, claims: Claims, rules: LinkRules) -> None:
        self._store, self._claims, self._options = store, claims, rules.options
        self._exclusions = rules.exclusions
        self._pages: Counter[str] = Counter()

    def read(self, entry: Entry, reading: Reading, filed: Filed, under: CategoryPath) -> list[Entry]:
        """End the entry's visit, and give its offers."""
        self._claims.load(url_key(each.url) for each in (*reading.subcategories, *reading.next_pages))
        barren = traps.barren_run(entry, reading, filed.new)
        self._claims.end(replace(entry, outcome=Outcome.READ, revisit=False, barren=barren, category=filed.category))
        context = {"barren": barren, "listings_above": traps.listings_fingerprint(reading)}

        far: Where = {"listing": entry.directory, "outcome": Outcome.READ, "barren": traps.BARREN_RUNS}
        wasted = self._store.count(Entry, far) if barren >= traps.FAR_FROM_LISTINGS else 0
        proposed = [
            offers.judged(
                replace(
                    offers.for_category(each.url, each.place, entry.directory, "subcategory", entry.key), **context
                ),
                self._exclusions.refuse_category(each.place, under)
                or traps.refuse_subcategory(each, barren, wasted, self._options),
            )
            for each in reading.subcategories
        ]

        has_news = not barren or any(self._claims.get(each.key) is None for each in proposed)
        dull_pages = 0 if has_news else entry.dull_pages + 1
        enough = LISTING_CAP if 0 < self._options.max_listings <= filed.total else ""
        for each in reading.next_pages:
            if self._claims.get(url_key(each.url)) is None:
                refusal = enough or traps.refuse_next_page(each, dull_pages, self._page_count(filed), self._options)
                offer = offers.for_category(each.url, each.place, entry.directory, "next page", entry.key)
                # Further pages are no deeper in the tree, so they do not lengthen a barren run.
                offer = replace(offer, category=filed.category, dull_pages=dull_pages, barren=min(barren, entry.barren))
                proposed.append(offers.judged(offer, refusal))
                self._pages[filed.category] += not refusal
        return proposed

    def _page_count(self, filed: Filed) -> int:
        if filed.category not in self._pages:
            further = {"category": filed.category, "via": "next page", "outcome": set(Outcome) - {Outcome.SKIPPED}}
            self._pages[filed.category] = 1 + self._store.count(Entry, further)
        return self._pages[filed.category]
