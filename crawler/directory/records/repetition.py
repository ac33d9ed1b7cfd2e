"""Finds the blocks that are lists: those in which two similar blocks start with similar links."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from crawler.directory import vocabulary
from crawler.directory.markup import HEADINGS, Link
from crawler.directory.page import Page
from crawler.directory.records.blocks import ITEMS, LINE, Block, blocks_of, holds_item
from crawler.directory.records.roles import Role, Use, is_in_heading, uses_of
from crawler.directory.records.tables import has_fields
from crawler.directory.wording import letters_in

_MOST_LINKS, _PARAGRAPH = 20, 120
_PREFERENCE = {Role.SITE: 1, Role.NAME: 2, Role.PICTURE: 2, Role.LABEL: 3, Role.PROSE: 3}


class Repetition:
    """`leads` has the link that each block would stand for, if it were one entry."""

    def __init__(self, page: Page, links: Sequence[Link]) -> None:
        self._page, self.uses, self.blocks = page, uses_of(page, links), blocks_of(page, links)
        self._in_heading = {link for link in links if link.text and is_in_heading(link)}
        self._headings_are_links = len(self._in_heading) > max(3, 0.7 * sum(box.tag in HEADINGS for box in page.boxes))
        self._has_fields = {block: has_fields(block) for block in self.blocks if block.tag in ("tbody", "thead")}
        self.leads: dict[Block, Link] = {}
        self.lists: set[Block] = set()
        self.repeated: set[str] = set()
        """The templates of the blocks that lists are made of."""
        for block in reversed(self.blocks):
            self.leads[block] = self._lead(block)
            if self._is_list(block):
                self.lists.add(block)

    def opening(self, block: Block) -> tuple[int, int]:
        """The span of its first line of words."""
        lines = islice(self._page.lines(block.start, block.end), 20)
        return next((span for span in lines if self._letters(*span)), (block.end, block.end))

    def _lead(self, block: Block) -> Link:
        """The title if it is a link; else "Website"; else the first name or picture; else whatever comes first."""
        if block.tag == "a":
            return block.links[0]
        opening = self.opening(block)

        def rank(link: Link) -> tuple[int, bool]:
            use = self.uses[link]
            opens = link.box.start <= opening[1] and not self._letters(opening[0], link.box.start)
            is_title = bool(link.text) and use.role is not Role.PROSE and (link in self._in_heading or opens)
            is_title = is_title and (use.role is not Role.LABEL or link in self._in_heading)
            is_secondary = bool(vocabulary.SECONDARY.fullmatch(use.label))
            # An icon says no more than a label does.
            role = Role.LABEL if use.role is Role.PICTURE and not link.has_picture else use.role
            return 0 if is_title and not is_secondary else _PREFERENCE[role], is_secondary

        return min((self.leads[child] for child in block.children), key=rank)

    def _is_list(self, block: Block) -> bool:
        lead = self.leads[block]
        if block.tag == "a" or self._is_row_of_fields(block, lead):
            return False
        if self._is_titled_entry(block, lead) or self._is_labelled_entry(block, lead):
            return False
        if self._has_peers(block, lead) or any(self._makes_a_list(child, block) for child in block.children):
            return True
        return self._has_unlike_peers(block, lead)

    def _has_unlike_peers(self, block: Block, lead: Link) -> bool:
        """Unlike parts make a list too, where each has an entry: a table of one row, then a subsection."""
        parts = {self.leads[child]: child for child in block.children if child.tag not in ("a", LINE)}
        others = [link for link in parts if link.address != lead.address]
        use = self.uses[lead]
        if lead in parts and use.role in (Role.NAME, Role.SITE):
            twins = (link for link in others if self.uses[link] == use and _markup(link) == _markup(lead))
            if any(parts[link].kind != parts[lead].kind for link in twins):
                return True
        named = [link for link in parts if self.uses[link] in (Use(Role.NAME), Use(Role.SITE))]
        return block.tag.endswith("+") and len(named) > 1 and any(holds_item(parts[link], link) for link in named)

    def _makes_a_list(self, child: Block, block: Block) -> bool:
        holds_names = self.uses[self.leads[child]].role is Role.NAME and child.tag != LINE
        if child not in self.lists:
            is_entry = holds_names or (self.uses[self.leads[child]] == Use(Role.SITE) and self._has_own_text(child))
            return is_entry and child.tag in ("ul", "ol", "dl", "table") and block.tag == "li"
        # Badges and buttons repeat inside an entry too, after its own link.
        return holds_names or self.leads[child] is self.leads[block] or _count_shown(child) > 8

    def _has_peers(self, block: Block, lead: Link) -> bool:
        families: dict[tuple[str, Use], dict[object, Link]] = defaultdict(dict)
        for child in block.children:
            link = self.leads[child]
            use = self.uses[link]
            # Whatever its link says, an item with text of its own is an entry.
            is_item = child.tag in ITEMS and use == Use(Role.SITE)
            if is_item or (child.tag not in ("a", LINE) and self._has_own_text(child)):
                use = Use(Role.NAME)
            # In a row, a link further into the same site is a sample of it.
            if use.role is not Role.PROSE and not (block.tag == "tr" and link.address.is_below(lead.address)):
                families[child.kind, use].setdefault(link.address, link)
        for (kind, use), family in families.items():
            members = list(family.values())
            if len(members) > 1 and (lead in members or (use.role is Role.NAME and kind != "a")):
                if lead in members:
                    self.repeated.update(child.template for child in block.children if child.kind == kind)
                return kind != "a" or self._is_enumeration(members)
        return False

    def _is_titled_entry(self, block: Block, lead: Link) -> bool:
        """Whether a linked heading stands over its own site's pages or a few asides, and not over other sites."""
        if lead not in self._in_heading or len(block.links) > _MOST_LINKS or lead.box.start > self.opening(block)[1]:
            return False
        others = [link for link in block.links if link.address != lead.address]
        foreign = [link for link in others if link.address.server != lead.address.server]
        names = sum(self.uses[link].role is Role.NAME for link in foreign)
        return self._in_heading.isdisjoint(others) and names < (6 if self._headings_are_links else 2)

    def _is_labelled_entry(self, block: Block, lead: Link) -> bool:
        """Whether one link says that it is the site, so that a short list beside it is of authors or the like."""
        use = self.uses[lead]
        if use.role is not Role.SITE or not use.label or len(block.links) > _MOST_LINKS:
            return False
        own = next(child for child in block.children if self.leads[child] is lead)
        if own in self.lists or sum(self.uses[link] == use for link in block.links) > 1:
            return False
        return not any(
            child.tag.endswith("+") or child.tag in ("section", "article") or _is_like(child, own)
            for child in block.children
            if child is not own
        )

    def _has_own_text(self, block: Block) -> bool:
        lead = self.leads[block]
        use = self.uses[lead]
        if block.tag in ("p", "dd", "td") or (use.role is Role.PROSE and block.tag not in ITEMS):
            return False
        rest = self._letters(block.start, block.end) - sum(letters_in(link.text) for link in block.links[:20])
        return rest > 2 + (0 if use.label in lead.text.lower() else letters_in(use.label))

    def _is_enumeration(self, links: list[Link]) -> bool:
        """Two names on a line are more often a work and its author."""
        between = self._page.before(links[1]).strip()
        return len(links) > 2 or between not in ("-", "–", "—", ":", "：", "by", "@")

    def _is_row_of_fields(self, row: Block, lead: Link) -> bool:
        """A cell may hold an entry's authors or mirrors, or else the list that its row's first cell names."""
        if row.tag != "tr" or row.parent is None or not self._has_fields.get(row.parent):
            return False
        # A category's name has no paragraph beside it.
        if row.children[0].start - row.start > _PARAGRAPH:
            return True
        return not any(
            cell in self.lists and (self.leads[cell] is lead or len(cell.links) > 6) for cell in row.children
        )

    def _letters(self, start: int, end: int) -> int:
        return letters_in(self._page.text[start : min(end, start + 300)])


def _count_shown(block: Block) -> int:
    """Icons aside."""
    return sum(bool(link.text or link.has_picture) for link in block.links[:100])


def _is_like(one: Block, other: Block) -> bool:
    return one.tag != "p" and one.kind == other.kind


def _markup(link: Link) -> list[str]:
    return [box.kind for box in link.box.upward(3)]
