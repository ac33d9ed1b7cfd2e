"""A directory's own page about one listed site, and the link on it that leads there."""

import re
from collections.abc import Mapping

from crawler.directory import vocabulary
from crawler.directory.contents import Contents
from crawler.directory.listings import fingerprint
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.reading import Place
from crawler.directory.records.finding import Record
from crawler.directory.records.roles import Role, Use, uses_of
from crawler.directory.regions import CLUTTER, CONTENT
from crawler.directory.wording import bare, squeezed

_BUTTON = re.compile(r"btn|button|visit|website|cta", re.I)
_PLAIN, _SURE = 1, 3


def site_of_details(page: Page, place: Place, found: Contents) -> str | None:
    """The listed site's address, if this is a details page."""
    if place.teaser is None:
        return None
    links = [link for link in found.targets if link.region != CLUTTER and fingerprint(link) not in place.strays]
    uses, name = uses_of(page, links), squeezed(place.teaser.title)
    scores = {link: _evidence(link, found.targets[link], uses[link], name) for link in links}
    best = max(links, key=scores.__getitem__, default=None)
    if best is None or scores[best] < _PLAIN:
        return None
    entries = [record for record in found.records if _is_an_entry(record, name)]
    is_first = not entries or best.number <= entries[0].lead.number
    is_sure = scores[best] >= _SURE
    if place.details_only:
        holds = len(entries) < 3 or (is_sure and is_first and not is_list(page, found))
        is_apart = not any(best in record.block.links for record in entries)
        holds = holds or (is_sure and is_apart and (len(entries) < 10 or not is_list(page, found)))
    # To take a category for a details page would lose its listings, so any doubt goes the other way.
    elif any(best in record.block.links for record in entries) or _has_like(best, uses):
        holds = False
    elif place.teaser.description:
        holds = not entries or (is_sure and (len(entries) < 3 or (is_first and len(entries) < 10)))
    else:
        holds = len(entries) < 3 and (_says_site(best, uses[best]) or (is_sure and _is_button(best)))
        holds = holds and not any(link.address.is_below(page.address) for link in found.teasers)
    return found.targets[best] if holds else None


def is_list(page: Page, found: Contents) -> bool:
    """Whether a page is mostly entries, as a category is and an article with its references is not."""
    frame = sum(box.end - box.start for box in page.boxes if box.region and box.parent and not box.parent.region)
    listed = sum(record.block.end - record.start for record in found.records if record.role is not Role.PROSE)
    return len(found.records) > 2 and listed > (len(page.text) - frame) / 2


def _has_like(link: Link, uses: Mapping[Link, Use]) -> bool:
    """Whether the same label leads elsewhere too, as it does on each card of a list."""
    return bool(uses[link].label) and any(
        use == uses[link] and other.address != link.address for other, use in uses.items()
    )


def _says_site(link: Link, use: Use) -> bool:
    return use.role is Role.SITE or (
        use.role is not Role.PROSE and bool(vocabulary.VISIT_WORD.search(link.caption[:40]))
    )


def _is_an_entry(record: Record, name: str) -> bool:
    """Whether the record names something other than the page does, as a category's entries do."""
    title = bare(record.title)
    if record.role is Role.NAME:
        is_label = (vocabulary.VISIT_WORD.search(title) and not record.description) or _is_button(record.lead)
        return squeezed(title) != name and not is_label
    is_unnamed = vocabulary.PART.fullmatch(title) or record.title == record.lead.caption
    return record.role is not Role.PROSE and not is_unnamed and name not in squeezed(title) and record.block.tag != "p"


def _is_button(link: Link) -> bool:
    return bool(link.text and _BUTTON.search(" ".join(box.element.get("class", "") for box in link.box.upward(2))))


def _evidence(link: Link, url: str, use: Use, name: str) -> int:
    if vocabulary.SECONDARY.fullmatch(use.label):
        return _PLAIN if link.region == CONTENT and link.text else 0
    is_named = len(name) > 1 and name in squeezed(link.caption)
    in_address = len(name) > 2 and name in squeezed(url.partition("//")[2][:200])
    if (link.region != CONTENT and not _is_button(link)) or not (link.text or use.role is Role.SITE):
        score = -_PLAIN
    else:
        score = 0 if use.role is Role.PROSE else _PLAIN
    is_named = is_named or any(box.tag == "h1" for box in link.box.upward(3))
    # "Website" says more than an address that is merely spelt out.
    says_site = (_SURE + bool(use.label)) * _says_site(link, use)
    return score + says_site + 2 * is_named + in_address + _is_button(link)
