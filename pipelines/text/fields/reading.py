"""Each field from the first source that has it: JSON-LD, <meta> and <link>, microdata, then what a reader sees."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from pipelines.text.content import MAX_FIELD_LENGTH, Field
from pipelines.text.fields.bylines import Bylines
from pipelines.text.fields.dates import date_in
from pipelines.text.fields.headline import headline_of
from pipelines.text.fields.licence_notices import is_credit, stated_licence
from pipelines.text.fields.linked_data import LinkedData
from pipelines.text.main_text.outline import Outline
from pipelines.text.markup import Markup
from pipelines.text.spans import one_line

_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description", "dcterms.description")
_AUTHORS = ("author", "citation_author", "dc.creator", "dcterms.creator", "article:author", "parsely-author")
_LICENSES = ("license", "dcterms.license")
_MOST_LICENCES = 10
_PUBLISHED = re.compile(
    r"publi(?:sh|cation)|pub[-_]?date|date[-_]?pub|date[._]?(?:created|issued)|(?:^|[.:_])(?:date|issued|created)$"
)
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)(?!\d)")
_NO_NAME = re.compile(r"https?:|www\.|^\W*$|^.{200}")


def fields_of(
    page: Markup, outline: Outline, main: Sequence[bool], url: str, resolve: Callable[[str], str | None]
) -> dict[Field, str]:
    data, said = LinkedData(page.linked_data), dict[str, list[str]]()
    for name, value in page.properties:
        said.setdefault(name, []).append(value)

    def meta(*names: str) -> Iterator[str]:
        return (value for name in names for value in said.get(name, ()))

    titles = [
        title for each in chain(data.values("headline"), meta("og:title", "twitter:title")) if (title := one_line(each))
    ]
    headline = headline_of(outline, main, page.title, titles[:3], _first(meta("og:site_name", "application-name")))
    bylines = Bylines(page, outline, main, headline.line)
    declared = chain(
        data.values("datePublished"),
        meta("article:published_time", *filter(_PUBLISHED.search, said)),
        data.values("dateCreated"),
    )
    authors = chain(data.values("author"), (", ".join(dict.fromkeys(meta(name))) for name in _AUTHORS))
    linked_licences = (
        href
        for href in islice(meta("rel:license"), _MOST_LICENCES)
        if not is_credit(href, outline.lines, page.references)
    )
    fields: dict[Field, str] = {
        "headline": headline.text,
        "description": _first(chain(meta(*_DESCRIPTIONS), data.values("description"))),
        "author": _first(each for each in authors if not _NO_NAME.search(each)) or bylines.author(),
        "published": _first(date_in(each[:100]) for each in declared) or bylines.date() or _date_of_address(url),
        "license": _first(
            chain(filter(None, map(resolve, linked_licences)), data.values("license", "url"), meta(*_LICENSES))
        )
        or stated_licence(outline.lines, main, page.references)[:MAX_FIELD_LENGTH],
        "canonical_url": _first(filter(None, map(resolve, meta("rel:canonical", "og:url")))),
    }
    return {name: value for name, value in fields.items() if value}


def _first(values: Iterable[str]) -> str:
    return next(filter(None, (one_line(value)[:MAX_FIELD_LENGTH] for value in values)), "")


def _date_of_address(url: str) -> str:
    return date_in("-".join(match.groups())) if (match := _DATE_IN_PATH.search(url)) else ""
