"""The language of a directory or an imported list, judged from the store so that every run and shard agrees."""

import asyncio
import math
from typing import NamedTuple

from crawler.frontier.candidates import position_of
from pipelines.clock import now
from pipelines.db.contract import QueuedWrites, Store, Where
from pipelines.db.tables import Directory, Listing, UrlRecord
from pipelines.text.language import UNDETERMINED, language_of

_SAMPLE_ROWS, _ENOUGH_CHARACTERS = 200, 200
_FRESH_SECONDS = 5.0


class Guess(NamedTuple):
    language: str = ""
    is_sure: bool = False
    listings: int = 0
    """How many it rests on."""


def guess_language(store: Store, directory: str = "") -> Guess:
    """Of the whole tree, where no directory is named."""
    where: Where = {"directory": directory} if directory else {}
    listings = store.find(Listing, where, limit=_SAMPLE_ROWS)
    categories = store.find(UrlRecord, {"listing": directory}, limit=_SAMPLE_ROWS) if directory else []
    paths = [each.path for each in listings] + [position_of(each).path for each in categories if each.category_position]
    # The editors' own words. Titles are the sites', and count only where those are few.
    words = " ".join([*sorted({name for path in paths for name in path}), *(each.description for each in listings)])
    if len(words.strip()) < _ENOUGH_CHARACTERS and _is_latin(words):
        words += " ".join(["", *(each.title for each in listings if "://" not in each.title)])
    if not words.strip():
        return Guess()
    is_sure = len(words.strip()) >= _ENOUGH_CHARACTERS or not _is_latin(words)
    language = language_of(words) if is_sure else UNDETERMINED
    return Guess("en" if language == UNDETERMINED else language, is_sure, len(listings))


def _is_latin(words: str) -> bool:
    return not any(each > "\u036f" and each.isalpha() for each in words)


class TreeLanguages:
    def __init__(self, store: Store, writes: QueuedWrites, given: str = "") -> None:
        self._store, self._writes, self._given = store, writes, given
        self._guesses: dict[str, tuple[Guess, float]] = {}
        self._guessing = asyncio.Lock()

    async def of(self, record: UrlRecord, directory: Directory | None) -> str:
        """Empty where the server is to choose."""
        if self._given:
            return self._given
        guess = self._known(record.directory) or await self._guess(record)
        # A wrong guess from a few names would give a directory's later pages another language than its first.
        is_early = bool(record.category_position and directory and not directory.concluded)
        return "" if is_early and not guess.is_sure else guess.language

    def _known(self, directory: str) -> Guess | None:
        guess, until = self._guesses.get(directory, (None, 0.0))
        return guess if now() < until else None

    async def _guess(self, record: UrlRecord) -> Guess:
        async with self._guessing:
            if known := self._known(record.directory):
                return known
            guess = await self._writes.call(guess_language, self._store, record.directory)
            if guess.listings or not record.category_position:
                # A directory that is still being read may show more.
                until = math.inf if guess.listings == _SAMPLE_ROWS else now() + _FRESH_SECONDS
                self._guesses[record.directory] = guess, until
            return guess
