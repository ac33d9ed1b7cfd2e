"""What an edit changed in a page, as one short line in the notation of `git diff --word-diff`."""

import re
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix
from typing import Literal

from pipelines.db.contract import Above, Store, Update
from pipelines.db.tables import Digest, Event, Page
from pipelines.net.urls import url_key
from pipelines.workers.parallel import batched

_MOST_PLACES, _LONGEST_CHANGE, _CONTEXT = 3, 100, 30
_SENTENCE_END = re.compile(r"\n|(?<=[。！？])|(?<=[.!?]) ")
_PART_OF_WORD = re.compile(r"[0-9A-Za-zÀ-ɏЀ-ӿ]{0,20}")
_INSIDE_MARK = re.compile(r"(?<=\[)(?=-)|(?<=-)(?=\])|(?<=\{)(?=\+)|(?<=\+)(?=\})")
_MARKED = re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}")


def difference(old: Page, new: Page) -> str:
    """The title's change and the first few of the main text. Each is cut short."""
    places = _changed_places(_sentences(old.main_text), _sentences(new.main_text))
    parts = [f"Title: {_marked(old.title, new.title)}"] if old.title != new.title else []
    parts += [_marked(*place) for place in islice(places, _MOST_PLACES)]
    if rest := sum(1 for _ in places):
        parts.append(f"and {rest:,} more")
    return " | ".join(parts)


def pieces_of(line: str) -> Iterator[tuple[Literal["same", "removed", "added"], str]]:
    """Read a difference back, to display it."""
    end = 0
    for mark in _MARKED.finditer(line):
        yield "same", line[end : mark.start()]
        yield ("added", mark[2]) if mark[1] is None else ("removed", mark[1])
        end = mark.end()
    yield "same", line[end:]


def forget_differences(store: Store) -> None:
    """A difference quotes its page, so it goes when the page does: blocked, opted out, moved or removed."""
    edited = store.tally(Event, {"kind": "edited", "detail": Above("")}, ("url",))
    gone: list[str] = []
    for urls in batched((url for (url,) in edited), 2000):
        keys = {url: url_key(url) for url in urls}
        stored = store.tally(Digest, {"key": list(keys.values())}, ("key",))
        gone += [url for url, key in keys.items() if (key,) not in stored]
    for urls in batched(gone, 2000):
        store.write([Update(Event, {"kind": "edited", "url": urls}, {"detail": ""})])


def _sentences(text: str) -> list[str]:
    return [" ".join(words) for each in _SENTENCE_END.split(text) if (words := each.split())]


def _changed_places(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Runs of sentences that only one version has. Unlike difflib's, the time is linear on any page."""
    shared = set(old) & set(new)
    if shared.issuperset(old) and shared.issuperset(new) and old != new:  # They were only moved or repeated.
        yield " ".join(old), " ".join(new)
    i = j = 0
    while i < len(old) or j < len(new):
        first_old, first_new = i, j
        while i < len(old) and old[i] not in shared:
            i += 1
        while j < len(new) and new[j] not in shared:
            j += 1
        if (i, j) != (first_old, first_new):
            yield " ".join(old[first_old:i]), " ".join(new[first_new:j])
        i, j = i + 1, j + 1


def _marked(old: str, new: str) -> str:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = old[:head], old[len(old) - tail :]
    removed, added = (_cut(each[head : len(each) - tail], _LONGEST_CHANGE) for each in (old, new))
    return "".join([
        _quoted(_cut(before[::-1], _CONTEXT)[::-1]),
        f"[-{_quoted(removed)}-]" if removed else "",
        f"{{+{_quoted(added)}+}}" if added else "",
        _quoted(_cut(after, _CONTEXT)),
    ])  # fmt: skip


def _shared_start(old: str, new: str) -> int:
    """Its length, without the first part of a word that goes on differently."""
    shared = commonprefix([old, new])  # noqa: RUF071 (characters are meant)
    if not any(_word_at(each, len(shared)) for each in (old, new)):
        return len(shared)
    return len(shared) - len(_word_at(shared[::-1], 0))


def _word_at(text: str, start: int) -> str:
    return found[0] if (found := _PART_OF_WORD.match(text, start)) else ""


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _quoted(text: str) -> str:
    """So that the page's own brackets are not read as marks."""
    return _INSIDE_MARK.sub(" ", text)
