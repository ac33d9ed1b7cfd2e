"""A dump files a long list under A to Z. Those letters are no labels, as in a crawl."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache

import msgspec

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.directory.vocabulary import INDEX_LETTER
from pipelines.category_paths import loose_name
from pipelines.formats.incoming import IncomingListing
from pipelines.formats.readers.listed import Listed

_FEWEST, _SHARE, _MOST_OF_AN_ALPHABET = 3, 0.7, 18
_encode = msgspec.msgpack.encode


def with_letters_marked(records: Iterable[Listed]) -> Iterator[Listed]:
    """Only its siblings tell the letter C from the language, so the listings wait on disk for the file's end."""
    with closing(sqlite3.connect("")) as waiting:
        waiting.execute("create table listings (listing)")
        waiting.execute("create table tree (parent, name, primary key (parent, name)) without rowid")
        try:
            try:
                yield from _gather(records, waiting)
            except (ShiwakeError, EOFError):
                # The rows before a break in the file are still of use.
                yield from _marked(waiting)
                raise
            yield from _marked(waiting)
        except sqlite3.Error as error:
            raise ShiwakeError(f"cannot keep the listings in a temporary file: {error}; set TMPDIR") from None


def _gather(records: Iterable[Listed], waiting: sqlite3.Connection) -> Iterator[Listed]:
    last: CategoryPath = ()
    for record in records:
        if not isinstance(record, IncomingListing):
            yield record
            continue
        waiting.execute("insert into listings values (?)", [_encode(record)])
        path = record.path
        new = [(_encode(path[:at]), name) for at, name in enumerate(path) if path[: at + 1] != last[: at + 1]]
        waiting.executemany("insert or ignore into tree values (?, ?)", new)
        last = path


def _marked(waiting: sqlite3.Connection) -> Iterator[IncomingListing]:
    def children(path: CategoryPath) -> list[str]:
        return [name for (name,) in waiting.execute("select name from tree where parent = ?", [_encode(path)])]

    @lru_cache(4096)
    def is_index(parent: CategoryPath) -> bool:
        names = children(parent)
        letters = list(filter(_is_letter, names))
        # ABBA is under A, but Compilers, Tools and Books are all under C. Kana index readings, not spellings.
        fits = [
            loose_name(name).startswith(each.lower())
            for each in letters
            if _is_latin(each)
            for name in children((*parent, each))
        ]
        if len(letters) >= _MOST_OF_AN_ALPHABET or (fits and all(fits) and len(letters) > 1):
            return True
        is_mostly_letters = len(letters) >= max(_FEWEST, _SHARE * len(names))
        return is_mostly_letters and any(map(INDEX_LETTER.fullmatch, letters)) and 2 * sum(fits) >= len(fits)

    decoder = msgspec.msgpack.Decoder(IncomingListing)
    for (packed,) in waiting.execute("select listing from listings order by rowid"):
        path = (listing := decoder.decode(packed)).path
        letters = tuple(at for at, name in enumerate(path) if _is_letter(name) and is_index(path[:at]))
        yield replace(listing, letters=letters) if letters else listing


@lru_cache(4096)
def _is_letter(name: str) -> bool:
    """In any alphabet, or a digit. One kanji is a word."""
    return bool(INDEX_LETTER.fullmatch(name)) or (len(name) == 1 and (name.isdigit() or name.isupper()))


def _is_latin(letter: str) -> bool:
    return len(letter) == 1 and letter.isascii() and letter.isalpha()
