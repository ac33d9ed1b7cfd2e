"""Main text and fields for a page that went through a user's pipelines, which cannot be run again here."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches

from pipelines.db.tables import Page
from pipelines.formats.incoming import IncomingPage
from pipelines.text.content import FIELDS, Content, Field, Span
from pipelines.text.decoding import decode
from pipelines.text.extract import with_fields
from pipelines.text.fields.dates import dates_in
from pipelines.text.markup import Markup

_CELL = re.compile(r"[^\n\t]+")
_MOST_CANDIDATES, _COMPARED = 10, 200


def as_scrubbed(content: Content, page: Page, given: IncomingPage) -> Content:
    """`content` is as the response has it. Nothing of it is taken that a pipeline may have removed."""
    runs = Markup(decode(given.body, given.content_type), {}).runs
    # Format 1 kept hidden text too.
    written, stored = _letters(runs.text(0, len(runs.texts))), _letters(page.text)
    is_intact = stored in (written, _letters(content.text))
    said = _letters(f"{page.title} {page.text} {page.url}")
    fields: dict[Field, str] = {
        name: value
        for name, value in content.fields.items()
        if _letters(value) in said or (name == "published" and any(value == day for day, _, _ in dates_in(page.text)))
    }
    if is_intact:
        content = replace(content, spans=tuple(span for span in content.spans if span.role not in FIELDS))
    else:
        content = replace(content, spans=_marked(page.text.split("\n"), content, written), images=page.images)
    return with_fields(replace(content, title=page.title), fields)


def _marked(lines: list[str], content: Content, written: str) -> tuple[Span, ...]:
    """Each stored line is main text if the line that it came from is."""
    cells, edges = list(_CELL.finditer(content.text)), [edge for each in content.boilerplate for edge in each]
    fresh, stored = [_letters(cell[0]) for cell in cells], list(map(_letters, lines))
    is_main = [bisect_right(edges, cell.start()) % 2 == 0 for cell in cells]
    main, at = list[bool](), 0
    for line, source in zip(stored, _sources(stored, fresh), strict=True):
        if source is None:
            candidates = [each[:_COMPARED] for each in fresh[at : at + _MOST_CANDIDATES]]
            if nearest := get_close_matches(line[:_COMPARED], candidates, 1, 0.5):
                main.append(is_main[at + candidates.index(nearest[0])])
                at += candidates[0] == nearest[0]
            else:
                # It was either hidden or changed beyond recognition.
                main.append(bool(line) and line not in written)
        else:
            main.append(is_main[source])
            at = source + 1
    return tuple(
        Span("\n" * bool(number) + line, role="text" if main[number] else "boilerplate")
        for number, line in enumerate(lines)
    )


def _sources(stored: list[str], fresh: list[str]) -> list[int | None]:
    """Where each stored line is among the fresh ones. A diff would take minutes over a long page's repeated lines."""
    places: dict[str, list[int]] = {}
    for place, line in enumerate(fresh):
        places.setdefault(line, []).append(place)
    copies, sources, at = Counter(stored), list[int | None](), 0
    for line in stored:
        own = places.get(line, [])
        if len(own) == copies[line] == 1:
            at = own[0]
        source = own[min(bisect_left(own, at), len(own) - 1)] if own else None
        at += source is not None and source >= at
        sources.append(source)
    return sources


def _letters(text: str) -> str:
    return "".join(text.split())
