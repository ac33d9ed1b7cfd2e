"""Applying a profile's selectors to a page."""

from parsel import Selector

from classifiers.errors import ShiwakeError
from crawler.directory import profiles
from crawler.directory.markup import Box, Link
from crawler.directory.outbound import unwrapped
from crawler.directory.page import Page
from crawler.directory.profiles import Profile
from crawler.directory.reading import Listing
from crawler.directory.wording import MAX_DESCRIPTION, MAX_TITLE, description_from, tidy


def drop(document: Selector, selector: str) -> None:
    for match in _select(document, selector):
        if hasattr(match.root, "drop_tree") and match.root.getparent() is not None:
            match.root.drop_tree()


class Selection:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._boxes: dict[object, Box] = {box.element: box for box in page.boxes}

    def links(self, selector: str) -> list[Link]:
        """The links that are selected, that lie inside what is selected, or whose `href` is."""
        matches = _select(self._page.document, selector)
        urls = {self._page.resolve(match.root) for match in matches if isinstance(match.root, str)}
        inside = {link for match in matches for link in self._links_in(match)}
        return [link for link in self._page.links if link in inside or link.url in urls]

    def urls(self, selector: str) -> list[str]:
        return [url for match in _select(self._page.document, selector) for url in self._urls_in(match)]

    def text(self, selector: str, scope: Selector | None = None) -> str:
        return "\n".join(map(self._text_of, _select(self._page.document if scope is None else scope, selector)))

    def listings(self, profile: Profile) -> list[Listing]:
        items = _select(self._page.document, profile.listings or "")
        return [listing for item in items if (listing := self._listing(item, profile))]

    def _listing(self, item: Selector, profile: Profile) -> Listing | None:
        holders = [item] if profile.link is None else _select(item, profile.link)
        url = next((url for holder in holders for url in self._urls_in(holder)), None)
        if url is None:
            return None
        own = [link for link in self._links_in(item) if link.url == url]
        title = next((link.text for link in own if link.text), own[0].caption if own else "")
        if profile.title is not None:
            title = tidy(self.text(profile.title, item), MAX_TITLE)
        if profile.description is None:
            description = description_from(tidy(self._text_of(item), 2 * MAX_DESCRIPTION).replace(title, "", 1))
        else:
            description = description_from(self.text(profile.description, item))
        is_own = all(link.internal for link in own) and url.startswith(
            self._page.url[: self._page.url.index("/", 8) + 1]
        )
        return Listing((is_own and unwrapped(url)) or url, title, description)

    def _links_in(self, match: Selector) -> list[Link]:
        box = self._boxes.get(match.root)
        if box is None:
            return []
        holder = box if box.links else next((up for up in box.upward(4) if up.tag == "a"), box)
        return self._page.links[holder.first_link : holder.first_link + holder.links]

    def _urls_in(self, match: Selector) -> list[str]:
        if links := self._links_in(match):
            return [link.url for link in links]
        href = match.get() if not hasattr(match.root, "tag") else match.attrib.get("href", "")
        url = self._page.resolve(href) if href.strip() and not href.startswith("#") else None
        return [url] if url else []

    def _text_of(self, match: Selector) -> str:
        if box := self._boxes.get(match.root):
            return self._page.text[box.start : min(box.end, box.start + 4 * MAX_DESCRIPTION)]
        return match.xpath("string()").get("") if hasattr(match.root, "tag") else match.get()


def _select(scope: Selector, selector: str) -> list[Selector]:
    try:
        return profiles.select(scope, selector)
    except ValueError as error:
        # An unknown XPath function inside a predicate shows only when some element reaches it.
        raise ShiwakeError(f"The profile's selector {selector!r} failed: {' '.join(str(error).split())}") from None
