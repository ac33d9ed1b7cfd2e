"""Repairs to markup that would make the HTML tokenizer swallow the rest of a page."""

import re

_FALLBACK_TAGS = ("noframes", "noembed", "noscript", "iframe")
_FALLBACK = re.compile(rf"<(?=(?:{'|'.join(_FALLBACK_TAGS)})[\s/>])", re.I)
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea)(?:\s[^<>]*)?/>(?![^<]*</\1)", re.I)
_RAW_TAG = re.compile(r"<(/?)(script|style|title|textarea|template|xmp)(?:\s[^<>]*)?>", re.I)
_NEXT_TAG = re.compile(r"<[a-z/!]", re.I)
# A script may hold any markup in its strings, so only the start of the body is taken as its end.
_BODY = re.compile(r"</head\s*>|<body[\s>]", re.I)

_OPENED = "opened-"
IFRAME = f"{_OPENED}iframe"
OPENED_TAGS = frozenset(_OPENED + tag for tag in _FALLBACK_TAGS)


def mend(html: str) -> str:
    # Under another name, the content of these is read as markup and not as raw text.
    html = _FALLBACK.sub(f"<{_OPENED}", html)
    html = _SELF_CLOSED.sub(r"<\1></\1>", html)
    return _close_raw_text(_close_comments(html))


def _close_comments(html: str) -> str:
    """End a comment that is never closed at its first ">", as early browsers did."""
    closed = max(html.rfind("-->"), html.rfind("--!>"), 0)
    return html[:closed] + html[closed:].replace("<!--", "<! ")


def _close_raw_text(html: str) -> str:
    unclosed: dict[str, int] = {}
    for match in _RAW_TAG.finditer(html):
        if match[1]:
            unclosed.pop(match[2].lower(), None)
        else:
            unclosed.setdefault(match[2].lower(), match.end())
    for tag, start in sorted(unclosed.items(), key=lambda item: -item[1]):
        if end := (_BODY if tag == "script" else _NEXT_TAG).search(html, start):
            html = f"{html[: end.start()]}</{tag}>{html[end.start() :]}"
    return html
