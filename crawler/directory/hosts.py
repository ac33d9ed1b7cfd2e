"""Where a directory's own pages are: on several servers, or in one folder of a shared one."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from crawler.directory import vocabulary
from crawler.directory.addresses import Address, address_of
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.reading import Place
from crawler.directory.records.finding import Record
from crawler.directory.regions import CONTENT, MENU, SUBCATEGORIES
from crawler.directory.wording import bare
from pipelines.net.sites import registered_domain, user_folder
from pipelines.net.urls import split

# Folders that may hold users' sites, and may as well hold a directory's categories.
_UNCERTAIN_FOLDER = re.compile(r"/(?:home|usr|users?|people)/")
_YEAR = re.compile(r"(?<![\d,])(?:19|20)\d\d(?![\d,])")


def mark_internal(page: Page, place: Place, start: Address) -> None:
    """On a host such as GitHub, other folders are other people's sites."""
    folder = user_folder(place.start_url)
    is_shared = bool(folder) and not _UNCERTAIN_FOLDER.match(folder)
    home = start._replace(steps=start.steps[: 1 if folder.startswith("/~") else 2], query=())
    for link in page.links:
        address = link.address
        link.internal = address.server in (page.address.server, start.server, *place.servers)
        if is_shared and address.server == start.server and user_folder(link.url):
            link.internal = address.steps == home.steps or address.is_below(home)


def categories_elsewhere(page: Page, records: Sequence[Record], is_start: bool) -> list[Link]:
    """Links to other servers that say they are categories, by a label above them or by a count of listings."""
    outbound = [link for link in page.links if not link.internal]
    labelled = [link for link in outbound if link.region in (CONTENT, SUBCATEGORIES) and _is_labelled(page, link)]
    counted = [link for link in outbound if link.region in (CONTENT, MENU) and _is_counted(page, link)]
    # Only now, since working out a name costs more than either test.
    labelled, counted = ([link for link in links if link.name] for links in (labelled, counted))
    leads = set(counted)
    has_others = any(record.lead not in leads or any(map(str.isalpha, record.description)) for record in records)
    if has_others or not is_start or len(counted) > 40:
        counted = [link for link in counted if shares_domain(page, link)]
    return labelled + (counted if len(counted) > 1 else [])


def links_back(page: Page, place: Place) -> bool:
    """A category on another server shows that it belongs to the directory; a listed site does not."""
    here, start = page.address.server, address_of(place.start_url).server
    is_kin = registered_domain(split(page.url).host) == registered_domain(split(place.start_url).host)
    return is_kin or any(link.internal and link.address.server != here for link in page.links) or here == start


def shares_domain(page: Page, link: Link) -> bool:
    here, there = split(page.url).host, split(link.url).host
    return here != there and registered_domain(here) == registered_domain(there)


def _is_counted(page: Page, link: Link) -> bool:
    return page.is_counted(link) and not _YEAR.search(link.text[-8:] + page.after(link)[:8])


def _is_labelled(page: Page, link: Link) -> bool:
    if link.region == SUBCATEGORIES:
        return shares_domain(page, link) or page.is_counted(link) or not page.after(link).strip()
    index = bisect_right(page.dividers, link.box.start) - 1
    heading = next(page.lines(page.dividers[index], link.box.start), (0, 0)) if index >= 0 else (0, 0)
    is_announced = bool(vocabulary.CATEGORIES.fullmatch(bare(page.text[slice(*heading)])))
    return is_announced and (shares_domain(page, link) or _is_counted(page, link))
