"""Finds records: the largest blocks that are not lists, where similar blocks are seldom lists either."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from crawler.directory.markup import EMPHASIS, Link
from crawler.directory.page import Page
from crawler.directory.records.blocks import LINE, Block, holds_item
from crawler.directory.records.repetition import Repetition
from crawler.directory.records.roles import Role
from crawler.directory.wording import bare

_CONTAINERS = frozenset({"html", "body", "main", "ul", "ol", "dl", "table", "tbody"})
_LONGEST = 6000
_SELDOM, _HARDLY_EVER = 0.3, 0.1


@dataclass(eq=False)
class Record:
    """One entry of a list, and the link that it stands for."""

    block: Block
    lead: Link
    role: Role
    start: int
    """Where its text begins, which may be on the line above its block."""
    has_rival: bool = False
    """Another of its links, to another address, would do as well."""
    title: str = ""
    description: str = ""

    @property
    def kind(self) -> str:
        return self.block.family

    @property
    def style(self) -> tuple[object, ...]:
        """The markup around its link, less the emphasis that singles some entries out."""
        tags = [box.tag for box in self.lead.box.upward(7) if box.tag not in EMPHASIS | {"em", "i", "font"}]
        return self.role is Role.PROSE, *tags[:3]


def find_records(page: Page, links: Sequence[Link]) -> list[Record]:
    """In page order. Each of `links` is in exactly one."""
    if not links:
        return []
    found = Repetition(page, links)
    instances = Counter(block.family for block in found.blocks)
    lists = Counter(block.family for block in found.lists)
    records, waiting = [], [found.blocks[0]]
    while waiting:
        block = waiting.pop()
        count = instances[block.family]
        if _is_record(page, found, block, count, lists[block.family] / count):
            lead = found.leads[block]
            use = found.uses[lead]
            has_rival = any(found.uses[link] == use and link.address != lead.address for link in block.links)
            records.append(Record(block, lead, use.role, block.start, has_rival and use.role is not Role.PROSE))
        else:
            waiting += reversed(block.children)
    return records


def _is_record(page: Page, found: Repetition, block: Block, instances: int, share_of_lists: float) -> bool:
    if block.tag == "a":
        return True
    if block in found.lists or block.tag in _CONTAINERS or block.end - block.start > _LONGEST:
        return False
    lead, opening = found.leads[block], found.opening(block)
    inside = [each for each in _way_down(block, lead) if each.start >= opening[1] and each.box]
    # A heading over a single block of the kind that makes lists elsewhere on the page is no entry's title.
    if any(each.template in found.repeated and each.tag != "p" and _is_whole(page, each) for each in inside):
        return False
    is_titled_above = opening[1] < page.line_at(lead.box.start)[0]
    if block.tag in (LINE, "p", "dt+") or (block.tag == "li" and not is_titled_above):
        return True
    if block.tag in ("li", "tr") and share_of_lists < _SELDOM:
        return True
    # The page's own title is no entry's.
    if instances == 1 and any(box.tag == "h1" for box in page.box_around(*opening).upward(3)):
        return False
    # Of two headings over a lone entry, the inner one is its title.
    if instances == 1 and sum(each.tag.endswith("+") for each in _way_down(block, lead)) > 1:
        return False
    is_wrapper = holds_item(block, lead) and not found.uses[lead].label
    if found.uses[lead].role in (Role.NAME, Role.PROSE) and is_titled_above:
        # A category with a single entry looks the same as a card, but its like seldom all do.
        is_titled = bare(page.text[slice(*opening)]) in lead.text.lower()
        return (instances > 3 or is_titled) and share_of_lists < _HARDLY_EVER and not is_wrapper
    return share_of_lists < _SELDOM and (instances > 3 or not is_wrapper)


def _is_whole(page: Page, block: Block) -> bool:
    """Whether it has more to say than a button has."""
    return len(list(islice(page.lines(block.start, block.end), 2))) > 1


def _way_down(block: Block, lead: Link) -> Iterator[Block]:
    yield block
    while block.tag != "a":
        yield (block := next(child for child in block.children if lead in child.links))
