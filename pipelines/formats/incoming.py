"""What a reader gives for each record of a file, and opening such files."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.formats.compression import DAMAGE, compression_of, decompressing, split_compression
from pipelines.labels.page_labels import Source
from pipelines.text.content import Field
from pipelines.text.decoding import decode_file

_MOST_TEXT_BYTES = 256 * 2**20
TRUNCATED = "WARC-Truncated"
"""Kept among the headers of a capture that is not whole."""


@dataclass(frozen=True, slots=True)
class IncomingPage:
    """A page read from a file. A field is None where the file does not give it."""

    where: str
    url: str
    headers: tuple[tuple[str, str], ...]
    body: bytes
    title: str = ""
    site: str | None = None
    language: str | None = None
    fetched_at: str | None = None
    depth: int | None = None
    labels: tuple[CategoryPath, ...] | None = None
    source: Source = "listed"
    is_capture: bool = False
    """From an archive, which may hold the same URL at several dates."""
    fields: Mapping[Field, str] = field(default_factory=dict)
    """Like `title`, these stand in where the body does not say."""
    link_share: float | None = None
    """For plain text, which cannot show it."""

    @property
    def content_type(self) -> str:
        return next((value for name, value in reversed(self.headers) if name.lower() == "content-type"), "")


@dataclass(frozen=True, slots=True)
class IncomingListing:
    """A URL and its category, read from a file."""

    url: str
    path: CategoryPath
    title: str = ""
    description: str = ""
    letters: tuple[int, ...] = ()
    """Where the path has the letter of an A-Z index."""


@dataclass(frozen=True, slots=True)
class IncomingRedirect:
    url: str
    target: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A valid record that is neither a page nor a listing to import."""

    what: str


@dataclass(frozen=True, slots=True)
class Tombstone:
    """A delta's word that a page is gone."""

    url: str


@dataclass(frozen=True, slots=True)
class Problem:
    """A record that cannot be read, with its place in the file and the reason."""

    where: str
    message: str
    paths: tuple[CategoryPath, ...] = ()
    """The categories that a bad row may belong to; none where that is not known."""

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


def is_truncated(headers: Iterable[tuple[str, str]]) -> bool:
    return any(name == TRUNCATED for name, _ in headers)


@contextmanager
def open_input(name: str) -> Iterator[IO[bytes]]:
    """`-` is standard input; a name that ends in `.gz`, `.xz` or `.zst` is decompressed."""
    try:
        if name == "-":
            yield sys.stdin.buffer
        else:
            with Path(name).expanduser().open("rb") as file, decompressing(file, split_compression(name)[1]) as plain:
                yield plain
    except DAMAGE as error:
        raise ShiwakeError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def seekable(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """For a format whose index is at its end. What comes from a pipe, or is compressed, is copied first."""
    if name != "-" and (path := Path(name).expanduser()).is_file():
        with path.open("rb") as whole:
            if not compression_of(whole.peek()):
                yield whole
                return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        yield copy


def whole_text(file: IO[bytes], name: str) -> str:
    """For files that do not name their encoding: their last line may be the first to show it."""
    data = bytearray()
    while more := file.read(2**20):
        data += more
        if len(data) > _MOST_TEXT_BYTES:
            raise ShiwakeError(f"{name} is larger than {_MOST_TEXT_BYTES // 2**20} MiB; split it")
    return decode_file(bytes(data))


def text_lines(name: str) -> Iterator[tuple[str, str]]:
    """Each line of a small UTF-8 file that is not blank or a comment, with where it is."""
    with open_input(name) as file:
        try:
            lines = file.read().decode("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise ShiwakeError(f"{name} is not UTF-8; save it as that") from None
    for number, line in enumerate(lines, 1):
        if line.strip(" \t\u3000,;") and not line.lstrip().startswith("#"):
            yield f"{name}, line {number}", line.strip()
