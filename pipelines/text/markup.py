"""One pass over a page's tags.

It reads the tokens and not the tree, because the standard's tree builder throws away what old pages rely on:
a body after a frameset, and frames after a body.
"""

from collections.abc import Callable, Iterator, Mapping

from turbohtml import Token, TokenType, tokenize

from pipelines.net.rules_paths import RSL_TYPE
from pipelines.text.elements import BLOCKS, CELLS, IMPLIED_ENDS, NEVER_OPEN, PREFORMATTED, Elements
from pipelines.text.emphasis import EMPHASIS_TAGS, Emphasis
from pipelines.text.hints import hints_of
from pipelines.text.links import MAX_ANCHOR_LENGTH, Reference, refresh_target
from pipelines.text.markup_repair import IFRAME, OPENED_TAGS, mend
from pipelines.text.pictures import PICTURE_TAGS, Pictures
from pipelines.text.runs import Runs
from pipelines.text.spans import one_line

LINE_ENDS = BLOCKS | OPENED_TAGS
_SET_APART = frozenset(["img", "input", "button", "label", "svg", "text", "object", "embed", "video"])
_UNSHOWN = frozenset(["script", "style", "title", "template"])
_SHAPES = frozenset(["path", "g", "use", "circle", "rect", "line", "polygon", "polyline", "ellipse", "stop", "defs"])
_RUBY = frozenset(["ruby", "rb", "rt", "rp"])
_ADDRESSED = frozenset(["a", "area", "frame", IFRAME, "meta", "link", "base"])
_SPECIAL = PREFORMATTED | _SET_APART | _RUBY | PICTURE_TAGS | _ADDRESSED | {"td", "time"}


class _Rule:
    """What a tag does, so that each token needs one look-up."""

    __slots__ = ("barriers", "ends_line", "implied_ends", "is_special", "opens", "weighs")

    def __init__(self, tag: str) -> None:
        self.ends_line, self.opens = tag in LINE_ENDS, tag not in NEVER_OPEN
        self.weighs, self.is_special = tag in EMPHASIS_TAGS, tag in _SPECIAL
        self.implied_ends, self.barriers = IMPLIED_ENDS.get(tag, (frozenset[str](), frozenset[str]()))


_INLINE, _CONTENT_UNSHOWN = _Rule("span"), _Rule("script")
_RULES: dict[str, _Rule | None] = {
    **{tag: _Rule(tag) for tag in (*LINE_ENDS, *NEVER_OPEN, *EMPHASIS_TAGS, *_SPECIAL, *IMPLIED_ENDS)},
    **dict.fromkeys(_UNSHOWN, _CONTENT_UNSHOWN),
    **dict.fromkeys(_SHAPES),
}


class Markup:
    """What a page's tags say. Addresses are still as written, since <base> may come last."""

    def __init__(
        self, html: str, weights: Mapping[str, float], hints_of: Callable[[str, Token], int] = hints_of
    ) -> None:
        self.title = ""
        self.base: str | None = None
        self.runs = Runs()
        self.elements = Elements(hints_of)
        self.references: list[Reference] = []
        self.pictures = Pictures()
        self.alts: list[str] = []
        self.meta: list[tuple[str, str]] = []
        self.properties: list[tuple[str, str]] = []
        """What <meta> says under any kind of name, and as `rel:NAME`, the address of a link with that relation."""
        self.times: list[tuple[Token, int]] = []
        """The start tag of each <time>, and the run after it."""
        self.linked_data: list[str] = []
        self.licences: list[str] = []
        """The addresses of RSL licences."""
        self._emphasis = Emphasis(weights)
        self._anchor: Reference | None = None
        self._in_reading = self._in_svg = self._preformatted = False
        self._read(tokenize(mend(html)))

    def _read(self, tokens: Iterator[Token]) -> None:
        """Most of a crawl's time is spent in this loop, so the usual tag is dealt with here, without a call."""
        text, end, rule_of = TokenType.TEXT, TokenType.END_TAG, _RULES.get
        runs, texts, elements, emphasis = self.runs, self.runs.texts, self.elements, self._emphasis
        stack, closed, hints_of, last_closed = elements.open, elements.closed, elements.hints_of, ""
        for token in tokens:
            if (tag := token.tag) is None:
                if token.type is text and not self._in_reading:
                    last_closed, data = "", token.data or ""
                    if self._preformatted or not data.isspace():
                        self._text(data)
                    elif not runs.gap:
                        runs.gap = " "
                continue
            if (rule := rule_of(tag, _INLINE)) is None:
                continue
            if rule.ends_line:
                runs.gap, self._in_reading = "\n", False
            if token.type is end:
                last_closed = tag
                if stack[-1][0] == tag != "body":
                    _, opening, first = stack.pop()
                    if opening and (len(texts) > first or tag in CELLS):
                        closed.append((tag, hints_of(tag, opening), first, len(texts)))
                else:
                    elements.end(tag, len(texts))
                if rule.weighs:
                    emphasis.end(tag)
                if rule.is_special:
                    self._end(tag)
            elif rule is _CONTENT_UNSHOWN:
                self._unshown(tag, token, tokens)
            else:
                if rule.implied_ends and stack[-1][0] not in rule.barriers:
                    elements.end_nearest(rule.implied_ends, rule.barriers, len(texts))
                if rule.opens:
                    stack.append((tag, token, len(texts)))
                if rule.weighs:
                    emphasis.start(tag, token)
                if tag == "a":
                    # Menus are often links with nothing between them but a style sheet's margin.
                    if last_closed == "a":
                        runs.space()
                    self._anchor = self._link(token)
                elif rule.is_special:
                    self._start(tag, token)
        elements.end_from(1, len(texts))

    def _text(self, text: str) -> None:
        if (anchor := self._anchor) and len(anchor.text) < MAX_ANCHOR_LENGTH and not text.isspace():
            anchor.text += " " + text[:MAX_ANCHOR_LENGTH]
        weights = self._emphasis.open
        weight, linked = max(weights.values()) if weights else 1.0, anchor is not None and anchor.href != ""
        if self._preformatted:
            self.runs.write_lines(text, weight, linked)
        else:
            self.runs.write(text, weight, linked)

    def _unshown(self, tag: str, opening: Token, tokens: Iterator[Token]) -> None:
        """Take the element's content from the stream."""
        if tag == "template":
            # A declarative shadow root is shown, unlike any other template.
            depth = int(not opening.self_closing and not opening.attr("shadowrootmode"))
            while depth and (token := next(tokens, None)):
                if token.tag == tag:
                    depth += -1 if token.type is TokenType.END_TAG else not token.self_closing
            return
        content = []
        for token in tokens:
            if token.tag:
                break
            content.append(token)
        if tag == "title" and not self.title and not self._in_svg:
            self.title = one_line(_source(content))
        elif tag == "script" and (kind := opening.attr("type")):
            if "ld+json" in kind.lower():
                self.linked_data.append(_source(content))
            elif RSL_TYPE in kind.lower():
                self.meta.append((RSL_TYPE, _source(content)))

    def _start(self, tag: str, token: Token) -> None:
        if tag in _SET_APART:
            self.runs.space()
        if tag == "img" or (tag == "input" and (token.attr("type") or "").lower() == "image"):
            self.pictures.add(token, alt := self._alt(token), len(self.runs.texts))
            if self._anchor:
                self._anchor.has_image, self._anchor.alt = True, alt[:MAX_ANCHOR_LENGTH]
        elif tag == "svg":
            self._in_svg = not token.self_closing
            if self._anchor:
                self._anchor.has_image = True
            if token.self_closing:
                self.elements.open.pop()
        elif tag in PICTURE_TAGS:
            self.pictures.start(tag, token, len(self.runs.texts))
        elif tag == "time":
            self.times.append((token, len(self.runs.texts)))
        elif tag == "meta":
            self._meta(token)
        elif tag == "link":
            self._relations(token)
        elif tag in PREFORMATTED:
            self._preformatted = True
        elif tag in _RUBY:
            self._in_reading = tag in ("rt", "rp")
        elif tag == "area":
            area = self._link(token)
            area.has_image, area.alt = True, self._alt(token)[:MAX_ANCHOR_LENGTH]
        elif tag in ("frame", IFRAME):
            self.references.append(Reference(token.attr("src") or "", "frame"))
        elif tag == "base" and self.base is None:
            self.base = token.attr("href")

    def _end(self, tag: str) -> None:
        if tag in ("a", "td"):
            self._anchor = None
        elif tag in _SET_APART:
            self.runs.space()
            self._in_svg &= tag != "svg"
        elif tag in PICTURE_TAGS:
            self.pictures.end(tag, len(self.runs.texts))
        elif tag in PREFORMATTED:
            self._preformatted = False
        elif tag in _RUBY:
            self._in_reading = False

    def _link(self, token: Token) -> Reference:
        nofollow = token.attr("rel") is not None and "nofollow" in self._relations(token)
        self.references.append(reference := Reference(token.attr("href") or "", "anchor", nofollow))
        return reference

    def _relations(self, token: Token) -> list[str]:
        if not (given := token.attr("rel")):
            return []
        relations = given.lower().replace(",", " ").split()
        self.properties += [(f"rel:{name}", token.attr("href") or "") for name in relations]
        if "license" in relations and RSL_TYPE in (token.attr("type") or "").lower():
            self.licences.append(token.attr("href") or "")
        return relations

    def _alt(self, token: Token) -> str:
        if alt := one_line(token.attr("alt") or ""):
            self.alts.append(alt)
        return alt

    def _meta(self, token: Token) -> None:
        content = token.attr("content") or ""
        if name := one_line(token.attr("name") or token.attr("http-equiv") or "").lower():
            self.meta.append((name, one_line(content)))
        for names in filter(None, map(token.attr, ("name", "property", "itemprop"))):
            self.properties += [(each, content) for each in names.lower().split()]
        if (token.attr("http-equiv") or "").strip().lower() == "refresh":
            self.references.append(Reference(refresh_target(content), "refresh"))


def _source(content: list[Token]) -> str:
    return "".join([token.data or "" for token in content])
