"""Warnings about a guessed reading, each naming the key of a profile that would settle it."""

from collections.abc import Iterator

from crawler.directory.contents import Contents
from crawler.directory.hosts import shares_domain
from crawler.directory.page import Page
from crawler.directory.reading import Place
from crawler.directory.records.roles import Role
from crawler.directory.regions import CLUTTER, CONTENT

_SEVERAL, _MANY = 3, 10


def doubts_about(page: Page, place: Place, found: Contents, leads_on: bool) -> Iterator[str]:
    records = found.records
    used = {link.url for record in records for link in record.block.links}
    unused = {link.url: link for link in found.targets if link.url not in used and link.text and link.region != CLUTTER}
    in_text = sum(link.region == CONTENT for link in unused.values())
    in_menus = len(unused) - in_text
    if in_text >= max(_MANY, len(records)):
        yield f"left out {in_text} links to other sites that stand in running text (`listings`)"
    if in_menus >= max(_MANY, len(records)) and not place.path:
        yield f"left out {in_menus} links to other sites that stand in a menu or sidebar (`listings`)"
    if len(records) >= _SEVERAL:
        if sum(record.role is Role.PROSE for record in records) > len(records) / 2:
            yield "took most listings from the middle of sentences (`listings`)"
        if (rivals := sum(record.has_rival for record in records)) > len(records) / 3:
            yield f"{rivals} entries have several links that could be the site, and the first was taken (`link`)"
        if not place.path and all(shares_domain(page, record.lead) for record in records):
            yield "every listing is on the directory's own domain, so they may be its categories (`subcategories`)"
    if not records and not leads_on and unused and place.teaser and place.teaser.description:
        yield "it lists nothing; if it is a listing's details page, no link stands out as the site (`details`)"
