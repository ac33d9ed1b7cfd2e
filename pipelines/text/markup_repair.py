"""Repairs to markup that would make the HTML tokenizer swallow the rest of a page."""

import re

_FALLBACK_TAGS = ("noframes", "noembed", "noscript", "iframe")
_RAW_TAGS = ("script", "style", "title", "textarea", "template", "xmp")
# One search finds them all, since each search of a large page takes as long as tokenizing it.
_RISKY_TAG = re.compile(
    rf"<(/?)(?=[nistxNISTX])(?i:({'|'.join(_FALLBACK_TAGS)})(?=[\s/>])|({'|'.join(_RAW_TAGS)})(?:\s[^<>]*|/)?>)"
)
_NEXT_TAG = re.compile(r"<[a-z/!]", re.I)
# A script may hold any markup in its strings, so only the start of the body is taken as its end.
_BODY = re.compile(r"</head\s*>|<body[\s>]", re.I)

_OPENED = "opened-"
IFRAME = f"{_OPENED}iframe"
OPENED_TAGS = frozenset(_OPENED + tag for tag in _FALLBACK_TAGS)


def mend(html: str) -> str:
    html = _close_comments(html)
    insertions: list[tuple[int, str]] = []
    unclosed: dict[str, int] = {}
    for match in _RISKY_TAG.finditer(html):
        closing, tag = match[1], (match[3] or "").lower()
        if not tag:
            # Under another name, the content of these is read as markup and not as raw text.
            insertions.append((match.start(2), _OPENED))
        elif closing:
            unclosed.pop(tag, None)
        elif not match[0].endswith("/>"):
            unclosed.setdefault(tag, match.end())
        elif tag != "template" and not _is_closed_next(html, tag, match.end()):
            insertions.append((match.end(), f"</{tag}>"))
    for tag, start in unclosed.items():
        if end := (_BODY if tag == "script" else _NEXT_TAG).search(html, start):
            insertions.append((end.start(), f"</{tag}>"))
    pieces, done = [], 0
    for place, inserted in sorted(insertions):
        pieces += [html[done:place], inserted]
        done = place
    return "".join([*pieces, html[done:]])


def _is_closed_next(html: str, tag: str, start: int) -> bool:
    following = html.find("<", start)
    return html[following : following + len(tag) + 2].lower() == f"</{tag}"


def _close_comments(html: str) -> str:
    """End a comment that is never closed at its first ">", as early browsers did."""
    last = html.rfind("<!--")
    if last < 0 or html.find("-->", last) >= 0:
        return html
    closed = max(html.rfind("-->"), html.rfind("--!>"), 0)
    return html[:closed] + html[closed:].replace("<!--", "<! ")
