"""What an element's tag, role, class and id say that it is. Sites name these in English whatever their language."""

import re
from enum import IntFlag, auto

from turbohtml import Token

from pipelines.text.memo import Memo


class Hint(IntFlag):
    """The shipped model has a weight for each, so a change here needs `benchmarks/main_text.py --save`."""

    NAV = auto()
    FOOTER = auto()
    HEADER = auto()
    ASIDE = auto()
    MAIN = auto()
    ARTICLE = auto()
    DIALOG = auto()
    CONTROL = auto()
    FORM = auto()
    H1 = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    LIST = auto()
    ITEM = auto()
    TABLE = auto()
    CODE = auto()
    FIGURE = auto()
    QUOTE = auto()
    SECTION = auto()
    FALLBACK = auto()
    # From here on, by the words of its class and id.
    MENU = auto()
    TRAIL = auto()
    TOP = auto()
    BOTTOM = auto()
    SIDE = auto()
    CONSENT = auto()
    ADVERT = auto()
    PROMOTION = auto()
    POPUP = auto()
    SHARING = auto()
    RELATED = auto()
    COMMENT = auto()
    POST = auto()
    CONTENT = auto()
    PROSE = auto()
    TITLE = auto()
    AUTHOR = auto()
    DATE = auto()
    DETAIL = auto()
    CARD = auto()
    PRODUCT = auto()
    FILTER = auto()
    SLIDER = auto()
    PANEL = auto()
    HERO = auto()
    BUTTON = auto()
    CAPTION = auto()
    CONTENTS = auto()
    MAYBE_HIDDEN = auto()


HIDDEN = 1 << len(Hint)
"""A further bit, for an element that is surely not shown. The model never sees one."""


def _table(words: dict[Hint, str]) -> dict[str, int]:
    return {word: int(hint) for hint, listed in words.items() for word in listed.split()}


_TAGS_AND_ROLES = _table(
    {
        Hint.NAV: "nav navigation menubar menu search",
        Hint.FOOTER: "footer contentinfo",
        Hint.HEADER: "header banner",
        Hint.ASIDE: "aside complementary",
        Hint.MAIN: "main",
        Hint.ARTICLE: "article",
        Hint.DIALOG: "dialog alertdialog",
        Hint.CONTROL: "button select label textarea svg listbox tab",
        Hint.FORM: "form",
        Hint.H1: "h1",
        Hint.HEADING: "h2 h3 h4 h5 h6 summary dt",
        Hint.PARAGRAPH: "p dd",
        Hint.LIST: "ul ol dl",
        Hint.ITEM: "li",
        Hint.TABLE: "table",
        Hint.CODE: "pre code",
        Hint.FIGURE: "figure figcaption",
        Hint.QUOTE: "blockquote",
        Hint.SECTION: "section",
        Hint.FALLBACK: "opened-noscript opened-iframe opened-noembed video audio object canvas",
        Hint.DATE: "time",
        Hint.PANEL: "details tabpanel",
    }
)
# Unlike the role, the tag <menu> is a plain list, which old pages use to indent their text.
_TAGS = _TAGS_AND_ROLES | {"menu": _TAGS_AND_ROLES["ul"], "datalist": HIDDEN}
_WORDS = _table(
    {
        Hint.MENU: "nav navi navbar navigation gnav gnavi globalnav globalnavi subnav menu submenu megamenu dropdown",
        Hint.TRAIL: "breadcrumb breadcrumbs crumbs pankuzu topicpath pagination pager paging skip pagetop prev next",
        Hint.TOP: "header masthead topbar toolbar logo",
        Hint.BOTTOM: "footer foot copyright colophon legal disclaimer disclosure",
        Hint.SIDE: "sidebar side aside rail widget secondary",
        Hint.CONSENT: "cookie cookies consent gdpr onetrust cky cmplz cookiebot",
        Hint.ADVERT: "ad ads adsbygoogle adsense advert adverts advertisement advertising sponsored adslot dfp",
        Hint.PROMOTION: "promo cta newsletter subscribe subscription signup banner sponsor login contact",
        Hint.POPUP: "modal popup overlay drawer tooltip popover lightbox dialog cart",
        Hint.SHARING: "share sharing social sns follow bookmark",
        Hint.RELATED: "related recommended recommendations recommend popular trending recent latest more ranking",
        Hint.COMMENT: "comment comments respond disqus review reviews testimonial testimonials",
        Hint.POST: "post message reply answer thread topic forum question",
        Hint.CONTENT: "content main article entry story primary honbun kiji",
        Hint.PROSE: "body text prose markdown richtext rich rte wysiwyg description paragraph editor",
        Hint.TITLE: "title headline heading",
        Hint.AUTHOR: "author authors byline bio writer user username profile signature avatar",
        Hint.DATE: "date time published posted pubdate timestamp",
        Hint.DETAIL: "meta info tags tag category categories stats count rating badge label actions",
        Hint.CARD: "card cards teaser tile excerpt item grid",
        Hint.PRODUCT: "product products price",
        Hint.FILTER: "filter filters facet facets sort search form",
        Hint.SLIDER: "carousel slider slide swiper slick gallery",
        Hint.PANEL: "faq faqs accordion tabs tab collapse",
        Hint.HERO: "hero intro lead summary",
        Hint.BUTTON: "btn button",
        Hint.CAPTION: "caption credit credits references footnotes",
        Hint.CONTENTS: "toc contents",
        Hint.MAYBE_HIDDEN: "hidden hide none invisible mobile",
    }
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A utility class, a state, and a blog's class for each of a post's tags, name no part of the page.
_NO_NAME = (
    "tag-",
    "category-",
    "has-",
    "no-",
    "with-",
    "hide-",
    "show-",
    "text-",
    "items-",
    "justify-",
    "overflow-",
    "border-",
    "bg-",
)
_FOR_SCREEN_READERS = frozenset(["sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"])
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_TELLING = frozenset(["id", "itemprop", "role", "aria-hidden", "hidden", "style"])
_STREAMED = re.compile(r"\w*S:[\da-f]+")
_MAYBE_HIDDEN, _PANEL = int(Hint.MAYBE_HIDDEN), int(Hint.PANEL)


def hints_of(tag: str, token: Token) -> int:
    """A sum of `Hint`s and `HIDDEN`; a plain number, which is many times quicker to combine."""
    hints = _TAGS.get(tag, 0)
    for name, value in token.attrs or ():
        if name == "class":
            hints |= _NAMED[value]
        elif name not in _TELLING:
            continue
        elif name == "id":
            # A long one is made from a heading, as in "sharing-with-your-team", and says what the section is about.
            hints |= _NAMED[value] if value.count("-") < 3 else 0
        elif name == "itemprop":
            hints |= _NAMED[value]
        elif name == "role":
            hints |= _TAGS_AND_ROLES.get(value, 0)
        elif name == "aria-hidden":
            hints |= _MAYBE_HIDDEN if value == "true" else 0
        elif name == "hidden" or _hides(value):
            hints |= _hiding(token)
    return hints | HIDDEN if tag == "dialog" and token.attr("open") is None else hints


def _hides(style: str) -> bool:
    style = style.lower()
    return ("none" in style or "hidden" in style) and _HIDING_STYLE.search(style) is not None


def _hiding(token: Token) -> int:
    # React streams each part of a page in a hidden element, and a script then moves it to its place.
    if _STREAMED.fullmatch(token.attr("id") or ""):
        return 0
    # A folded answer or another tab is a click away, like the inside of <details>.
    is_panel = token.attr("role") in ("tabpanel", "region") or _NAMED[token.attr("class") or ""] & _PANEL
    return _MAYBE_HIDDEN if is_panel or token.attr("hidden") == "until-found" else HIDDEN


def _named(names: str) -> int:
    hints = 0
    for name in names.split():
        hints |= _ONE_NAME[name]
    return hints


def _one_name(name: str) -> int:
    if name in _FOR_SCREEN_READERS:
        return HIDDEN
    if name.startswith(_NO_NAME) or ":" in name or "[" in name:
        return 0
    hints = 0
    for word in name.replace("_", "-").split("-") if name.islower() else map(str.lower, _WORD.findall(name)):
        hints |= _WORDS.get(word, 0)
    return hints


_NAMED, _ONE_NAME = Memo(_named, 16_384, 500), Memo(_one_name, 32_768, 100)
