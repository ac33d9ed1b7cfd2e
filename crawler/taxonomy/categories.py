"""From a category page that was read to the category pages that are to be read next."""

from collections import Counter

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from crawler.directory.reading import Reading
from crawler.frontier import candidates, traps
from crawler.frontier.exclusions import LISTING_CAP
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.taxonomy.listings import Filed
from pipelines.db.contract import Store, Where
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.net.urls import url_key


class CategoryBatch:
    def __init__(self, store: Store, update: FrontierUpdate, rules: LinkRules) -> None:
        self._store, self._update, self._options = store, update, rules.options
        self._exclusions = rules.exclusions
        self._pages: Counter[str] = Counter()

    def read(self, record: UrlRecord, reading: Reading, filed: Filed, under: CategoryPath) -> list[UrlRecord]:
        """Mark the category page as read, and return candidates for its subcategories and next pages."""
        self._update.load(url_key(each.url) for each in (*reading.subcategories, *reading.next_pages))
        barren = traps.barren_run(record, reading, filed.new)
        self._update.end(replace(record, outcome=Outcome.READ, revisit=False, barren=barren, category=filed.category))
        context = {"barren": barren, "listings_above": traps.listings_fingerprint(reading)}

        far: Where = {"listing": record.directory, "outcome": Outcome.READ, "barren": traps.BARREN_RUNS}
        wasted = self._store.count(UrlRecord, far) if barren >= traps.FAR_FROM_LISTINGS else 0
        proposed = [
            candidates.judged(
                replace(
                    candidates.for_category(each.url, each.place, record.directory, "subcategory", record.key),
                    **context,
                ),
                self._exclusions.refuse_category(each.place, under)
                or traps.refuse_subcategory(each, barren, wasted, self._options),
            )
            for each in reading.subcategories
        ]

        has_news = not barren or any(self._update.get(each.key) is None for each in proposed)
        dull_pages = 0 if has_news else record.dull_pages + 1
        enough = LISTING_CAP if 0 < self._options.max_listings <= filed.total else ""
        for each in reading.next_pages:
            if self._update.get(url_key(each.url)) is None:
                refusal = enough or traps.refuse_next_page(each, dull_pages, self._page_count(filed), self._options)
                candidate = candidates.for_category(each.url, each.place, record.directory, "next page", record.key)
                # Further pages are no deeper in the tree, so they do not lengthen a barren run.
                candidate = replace(
                    candidate, category=filed.category, dull_pages=dull_pages, barren=min(barren, record.barren)
                )
                proposed.append(candidates.judged(candidate, refusal))
                self._pages[filed.category] += not refusal
        return proposed

    def _page_count(self, filed: Filed) -> int:
        if filed.category not in self._pages:
            further = {"category": filed.category, "via": "next page", "outcome": set(Outcome) - {Outcome.SKIPPED}}
            self._pages[filed.category] = 1 + self._store.count(UrlRecord, further)
        return self._pages[filed.category]
