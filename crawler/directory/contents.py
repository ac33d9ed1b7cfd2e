"""What a page shows: the records that lead out of the directory, those that lead into it, and their headings."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from crawler.directory.listings import listable_links, without_strays
from crawler.directory.markup import Link
from crawler.directory.outbound import destination
from crawler.directory.page import Page
from crawler.directory.reading import Listing, Path, Place
from crawler.directory.records import descriptions
from crawler.directory.records.finding import Record, find_records
from crawler.directory.records.roles import Role
from crawler.directory.regions import CONTENT, SUBCATEGORIES
from crawler.directory.sections.fields import own_categories
from crawler.directory.sections.headings import Span, find_headings
from crawler.directory.sections.outline import paths_of
from crawler.directory.trail import heading_of
from crawler.directory.vocabulary import CATEGORY_WORD


@dataclass
class Contents:
    targets: dict[Link, str]
    """Each link that leaves the directory, with where it really leads."""
    records: list[Record] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    companions: set[Link] = field(default_factory=set)
    """Links into the directory that go with a listing, such as "details" and tags."""
    teasers: dict[Link, Listing] = field(default_factory=dict)
    """Records that lead into the directory: subcategories, or listings that have a details page."""
    repeated: set[Link] = field(default_factory=set)
    """Those of them that have their like on the page."""
    selected: list[tuple[Link, Listing]] = field(default_factory=list)
    """The links to details pages that a profile names."""


def read_contents(page: Page, place: Place, taken: Collection[Link], name: str) -> Contents:
    """`taken` are the links that are known to be in no record, and `name` is the page's own."""
    targets = {link: url for link in page.links if link not in taken and (url := destination(page, link, name))}
    names = [name, heading_of(page), *place.path]
    found = Contents(targets)

    outbound = find_records(page, listable_links(page, targets))
    titles = dict(zip(outbound, descriptions.name(page, outbound), strict=True))
    descriptions.describe(page, titles, ())
    outbound = without_strays(page, outbound, place.strays)
    found.companions = _companions(page, outbound)
    for record, sections in _filed(page, place, {record: titles[record] for record in outbound}, names).items():
        found.records.append(record)
        found.listings += [Listing(targets[record.lead], record.title, record.description, each) for each in sections]

    inward = [
        link
        for link in page.links
        if link.internal and link.region in (CONTENT, SUBCATEGORIES) and link.address != page.address
        if link not in taken and link not in targets and link not in found.companions and not link.title
    ]
    if (chips := _chips(page)) and (others := [link for link in inward if link not in chips]):
        inward = others
        found.companions |= chips if place.path else set()
    inner = [record for record in find_records(page, inward) if record.role is not Role.PROSE]
    found.teasers = teasers_of(page, place, inner, names)
    alike = Counter(record.kind for record in inner)
    for record in inner:
        if alike[record.kind] > 1 and record.lead in found.teasers:
            found.repeated.add(record.lead)
            record.lead.title = record.title if record.role is not Role.NAME else ""
    return found


def teasers_of(page: Page, place: Place, records: Sequence[Record], names: Sequence[str]) -> dict[Link, Listing]:
    titles = dict(zip(records, descriptions.name(page, records), strict=True))
    return {
        record.lead: Listing(record.lead.url, record.title, record.description, sections[0])
        for record, sections in _filed(page, place, titles, names).items()
        if record.title
    }


def _filed(page: Page, place: Place, titles: Mapping[Record, Span], names: Sequence[str]) -> dict[Record, list[Path]]:
    """Describe the records, and give the sections of those that are on the list's subject."""
    headings = find_headings(page, [(record.start, record.block.end) for record in titles]) if titles else []
    descriptions.describe(page, titles, [heading.start for heading in headings])
    found = paths_of(headings, [record.lead.box.start for record in titles], names, is_start=not place.path)
    paths = {record: path for record, path in zip(titles, found, strict=True) if path is not None}
    if place.path:
        # On a category's own page, a record's field names that category again, or others that list it too.
        return {record: [path] for record, path in paths.items()}
    return dict(zip(paths, own_categories(page, list(paths), list(paths.values())), strict=True))


def _chips(page: Page) -> set[Link]:
    """The links by which cards show their tags and categories: those of a form whose addresses keep coming back."""
    links = [
        link for link in page.links if link.internal and link.region == CONTENT and "#" not in link.attribute("href")
    ]
    runs = Counter(address for address, _ in groupby(link.address for link in links))
    forms = {address.shape for address, count in runs.items() if count > 2 and CATEGORY_WORD.search(address.words)}
    forms |= {link.address.shape for link in links if link.address.shape[-2:] in (("tag", "*"), ("tags", "*"))}
    return {link for link in links if link.address.shape in forms and not page.is_counted(link)}


def _companions(page: Page, records: Sequence[Record]) -> set[Link]:
    """A lone listing's block may be a wrapper that also holds the subcategories."""
    found: set[Link] = set()
    for record in records:
        if len(records) > 1 or record.block.tag in ("li", "article", "line") or record.role is not Role.NAME:
            first, last = record.block.links[0].number, record.block.links[-1].number
            near = page.links[max(first - 10, 0) : last + 20]
            found.update(link for link in near if record.block.start <= link.box.start < record.block.end)
    return {link for link in found if link.internal and not page.is_counted(link)}
