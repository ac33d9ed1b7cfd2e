"""A site's links about itself: "Add a site", "Help", "Sort by name", other languages."""

from crawler.directory import vocabulary
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.regions import rows_of
from crawler.directory.wording import letters_in

_ACTIONS = ("action=", "act=", "mode=", "do=")


def boilerplate_links(page: Page) -> set[Link]:
    """Plain cases, and doubtful ones where they make up half of a row."""
    found: set[Link] = set()
    for row in rows_of(page, (link for link in page.links if link.internal)):
        uncounted = [link for link in row if not page.is_counted(link)]
        sure = {link for link in uncounted if _is_boilerplate(page, link)}
        maybe = {link for link in uncounted if vocabulary.MAYBE_BOILERPLATE.fullmatch(link.caption)}
        doubtful = {link for link in maybe if not _is_listed_like_a_category(page, link)}
        if len(sure | maybe) < len(row) / 2 or not (sure or doubtful):
            found.update(sure)
        else:
            found.update(uncounted if row[0].line == row[-1].line else sure | doubtful)
    return found


def menu_links(page: Page, outbound: set[Link]) -> set[Link]:
    """Every link in a line such as "Home | About | Our shop"."""
    lines = [row for row in rows_of(page, page.links) if row[0].line == row[-1].line]
    menus = [row for row in lines if row[0] not in outbound and any(map(_has_menu_word, row))]
    rings = [row for row in lines if any(vocabulary.WEB_RING.fullmatch(link.text) for link in row)]
    return {link for row in menus + rings for link in row}


def _has_menu_word(link: Link) -> bool:
    lists = (vocabulary.BOILERPLATE, vocabulary.MAYBE_BOILERPLATE)
    return link.internal and any(words.fullmatch(link.text) for words in lists)


def _is_listed_like_a_category(page: Page, link: Link) -> bool:
    """As a category called "News" or "Search" is."""
    in_list = any(box.tag in ("li", "td", "dt") for box in link.box.upward(3))
    is_folder = "." not in link.url.partition("?")[0].rpartition("/")[2] or "/index." in link.url
    has_id = bool(link.address.query) or any(map(str.isdecimal, link.address.words))
    is_deeper = link.address.is_below(page.address)
    return (in_list and (is_folder or has_id)) or (is_deeper and bool(page.address.steps) and is_folder)


def _is_boilerplate(page: Page, link: Link) -> bool:
    if link.attribute("hreflang") or vocabulary.BOILERPLATE.fullmatch(link.caption.strip(" []<>«»←→↑▲.…")):
        return True
    added = set(link.address.query) - set(page.address.query)
    if (
        page.address.query
        and set(link.address.query) > set(page.address.query)
        and all(each.startswith(_ACTIONS) for each in added)
    ):
        return True
    steps = [step for step in link.address.steps if step not in page.address.steps]
    actions = [each.partition("=")[2] for each in link.address.query if each.startswith(_ACTIONS)]
    # In /Search/ or /search/engines/ the word names a category, but not in search.cgi.
    is_deeper = bool(page.address.steps) and link.address.is_below(page.address) and link.url.endswith("/")
    words = [word for word in (steps[:1] if is_deeper else steps) + actions if word.lower() not in link.name.lower()]
    if any(vocabulary.BOILERPLATE_STEP.fullmatch(word) for word in words if word.islower()):
        return True
    before = page.before(link).rstrip()
    in_sentence = letters_in(before) > 8 and not before.endswith((":", "：")) and letters_in(page.after(link)) > 0
    return in_sentence and not is_deeper and not page.shares_line(link)
