"""Ranking the images of stored pages, or another search's results, for a keyword."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from classifiers.errors import ShiwakeError
from pipelines.db.tables import Page, PageTerms
from pipelines.images.decoration import is_furniture, site_wide
from pipelines.images.scoring import ALT_WEIGHT, Scorer
from pipelines.images.training import FEWEST_HITS, train
from pipelines.search.index import SearchIndex
from pipelines.text.content import Content, Image, Span

MAX_PAGES = 600
_MOST_IMAGES_A_PAGE = 100


@dataclass(frozen=True, slots=True)
class RankedImage:
    image: str
    page: str
    alt: str
    score: float
    relevant: bool


@dataclass(frozen=True, slots=True)
class Ranking:
    images: list[RankedImage]
    """Best first, so the rejected ones are last."""
    hits: int
    pages_read: int
    dropped: int
    """Spacers, icons and logos."""
    unread: int
    """Images that were judged without the text around them, or left out, to bound the work."""


def rank_images(
    index: SearchIndex,
    keyword: str,
    *,
    against: Sequence[str] = (),
    relevant: Sequence[PageTerms] = (),
    irrelevant: Sequence[PageTerms] = (),
    results: Sequence[tuple[Page, Image]] | None = None,
    max_pages: int = MAX_PAGES,
    alt_weight: float = ALT_WEIGHT,
) -> Ranking:
    """`results` are ranked in place of the stored pages' images, and add to the pages to learn from."""
    terms = index.keywords(keyword)
    keys = index.matching(terms)
    known = index.pages(keys[:max_pages])
    pages_read, hits = len(known), set(known)
    if results is None:
        shown = [(page, list(page.images)) for page in index.store.get(Page, known).values() if page.images]
    else:
        shown = _by_page(results)
        known |= {page.key: terms_of_page(index, page) for page, _ in shown if page.key not in known}
        hits = {key for key, page in known.items() if all(term in page.terms for term in terms)}
    if not hits and (results is None or not relevant):
        raise ShiwakeError(f"no page mentions {keyword!r}")
    if len(hits) < FEWEST_HITS and not relevant:
        raise ShiwakeError(
            f"too few pages mention {keyword!r} to learn from ({len(hits)}; {FEWEST_HITS} are needed):"
            " crawl more, or name some with --relevant"
        )
    subject = train(index, terms, [known[key] for key in sorted(known)], hits, against, relevant, irrelevant)
    scorer = Scorer(index, subject, alt_weight)
    shown.sort(key=lambda each: (-subject.closeness[each[0].key], each[0].key))
    logos = site_wide(index.store, [page for page, _ in shown])
    best: dict[str, RankedImage] = {}
    dropped: set[str] = set()
    left_out = 0
    for page, images in shown:
        kept = [each for each in images if (page.site, each.url) not in logos and not is_furniture(each, keyword)]
        dropped |= {each.url for each in images} - {each.url for each in kept}
        left_out += len(kept[_MOST_IMAGES_A_PAGE:])
        del kept[_MOST_IMAGES_A_PAGE:]
        for image, score in zip(kept, scorer.scores(page, known[page.key], kept) if kept else (), strict=True):
            if image.url not in best or score > best[image.url].score:
                best[image.url] = RankedImage(image.url, page.url, image.alt, score, score >= 0.5)
    ranked = [replace(each, score=round(each.score, 4)) for each in sorted(best.values(), key=lambda each: -each.score)]
    return Ranking(ranked, len(keys), pages_read, len(dropped - best.keys()), scorer.unread + left_out)


def terms_of_page(index: SearchIndex, page: Page) -> PageTerms:
    """For a page of any store, indexed or not."""
    spans = (Span(page.title, visible=False), Span(page.text))
    terms = index.terms_of(Content(page.title, page.language, spans), page.site)
    return PageTerms(page.key, terms.site, terms.length, terms.terms, terms.counts, terms.alone)


def _by_page(results: Sequence[tuple[Page, Image]]) -> list[tuple[Page, list[Image]]]:
    """A page's own tag says where the image is; a search's thumbnail is not on the page at all."""
    pages: dict[str, tuple[Page, list[Image]]] = {}
    for page, given in results:
        own = next((image for image in page.images if image.url == given.url), given)
        pages.setdefault(page.key, (page, []))[1].append(replace(own, alt=own.alt or given.alt))
    return list(pages.values())
