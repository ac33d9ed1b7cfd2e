"""One pass over a page's tags.

It reads the tokens and not the tree, because the standard's tree builder throws away what old pages rely on:
a body after a frameset, and frames after a body.
"""

from collections.abc import Mapping

from turbohtml import Token, TokenType, tokenize

from pipelines.text.emphasis import EMPHASIS_TAGS, Emphasis
from pipelines.text.links import Reference, refresh_target
from pipelines.text.mending import IFRAME, OPENED_TAGS, mend
from pipelines.text.pictures import PICTURE_TAGS, Pictures
from pipelines.text.spans import SpanWriter, one_line

_PREFORMATTED = frozenset(["pre", "xmp", "listing", "plaintext", "textarea"])
_BLOCK_NAMES = """
    address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe legend li main marquee menu nav
    noembed noframes noscript ol optgroup option p section select summary table td th tr ul
    """
_BLOCKS = _PREFORMATTED | OPENED_TAGS | frozenset(_BLOCK_NAMES.split())
_SET_APART = frozenset(["img", "input", "button", "label", "svg", "text", "object", "embed", "video"])
_RAW = frozenset(["script", "style", "title"])
_RUBY = frozenset(["ruby", "rb", "rt", "rp"])


class Markup:
    """What a page's tags say. Addresses are still as written, since <base> may come last."""

    def __init__(self, html: str, weights: Mapping[str, float]) -> None:
        self.title = ""
        self.base: str | None = None
        self.writer = SpanWriter()
        self.references: list[Reference] = []
        self.pictures = Pictures()
        self.alts: list[str] = []
        self.meta: list[tuple[str, str]] = []
        self._emphasis = Emphasis(weights)
        self._anchor: Reference | None = None
        self._raw = self._last_closed = ""
        self._in_reading = self._in_svg = self._preformatted = False
        self._read(mend(html))

    def _read(self, html: str) -> None:
        text, start, end = TokenType.TEXT, TokenType.START_TAG, TokenType.END_TAG
        templates = 0
        for token in tokenize(html):
            kind = token.type
            if kind is text:
                if not templates:
                    self._text(token.data or "")
            elif (tag := token.tag or "") == "template":
                templates = max(templates - 1, 0) if kind is end else templates + (not token.self_closing)
            elif not templates:
                if kind is start:
                    self._start(tag, token)
                elif kind is end:
                    self._end(tag)

    def _text(self, text: str) -> None:
        self._last_closed = ""
        if self._raw:
            if self._raw == "title" and not self.title and not self._in_svg:
                self.title = one_line(text)
        elif not self._in_reading:
            if self._anchor and not text.isspace():
                self._anchor.has_text = True
            (self.writer.write_lines if self._preformatted else self.writer.write)(text, self._emphasis.weight)

    def _start(self, tag: str, token: Token) -> None:
        self._boundary(tag, opening=True)
        if tag in PICTURE_TAGS:
            self.pictures.start(tag, token, self.writer.length)
        if tag in EMPHASIS_TAGS:
            self._emphasis.start(tag, token)
        elif tag == "a":
            # Menus are often links with nothing between them but a style sheet's margin.
            if self._last_closed == "a":
                self.writer.space()
            self._anchor = self._link(token)
        elif tag == "img" or (tag == "input" and (token.attr("type") or "").lower() == "image"):
            self.pictures.add(token, self._alt(token), self.writer.length)
            if self._anchor:
                self._anchor.has_image = True
        elif tag == "area":
            self._link(token).has_image = True
            self._alt(token)
        elif tag in ("frame", IFRAME):
            self.references.append(Reference(token.attr("src") or "", "frame"))
        elif tag == "meta":
            self._meta(token)
        elif tag == "base" and self.base is None:
            self.base = token.attr("href")
        elif tag == "svg":
            self._in_svg = not token.self_closing
            if self._anchor:
                self._anchor.has_image = True

    def _end(self, tag: str) -> None:
        self._boundary(tag, opening=False)
        if tag in PICTURE_TAGS:
            self.pictures.end(tag, self.writer.length)
        self._last_closed = tag
        if tag in EMPHASIS_TAGS:
            self._emphasis.end(tag)
        if tag in ("a", "td"):
            self._anchor = None
        elif tag == "svg":
            self._in_svg = False

    def _boundary(self, tag: str, opening: bool) -> None:
        self._raw = tag if opening and tag in _RAW else ""
        if tag in _BLOCKS:
            self.writer.new_line()
            self._in_reading = False
            if tag in _PREFORMATTED:
                self._preformatted = opening
        elif tag in _SET_APART:
            self.writer.space()
        elif tag in _RUBY:
            self._in_reading = opening and tag in ("rt", "rp")

    def _link(self, token: Token) -> Reference:
        relations = (token.attr("rel") or "").lower().replace(",", " ").split()
        self.references.append(Reference(token.attr("href") or "", nofollow="nofollow" in relations))
        return self.references[-1]

    def _alt(self, token: Token) -> str:
        if alt := one_line(token.attr("alt") or ""):
            self.alts.append(alt)
        return alt

    def _meta(self, token: Token) -> None:
        content = token.attr("content") or ""
        if name := one_line(token.attr("name") or token.attr("http-equiv") or "").lower():
            self.meta.append((name, one_line(content)))
        if (token.attr("http-equiv") or "").strip().lower() == "refresh":
            self.references.append(Reference(refresh_target(content), "refresh"))
