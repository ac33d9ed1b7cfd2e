"""Telling a file's format from its name and first bytes."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.compression import compression_of, decompressing, split_compression
from pipelines.formats.incoming import open_input
from pipelines.formats.readers.opml import is_opml
from pipelines.formats.readers.sheets import refuse_pages
from pipelines.text.decoding import decode

_HEAD_BYTES = 4096
_IN_WACZ = re.compile(rb"datapackage\.json|pages/pages\.jsonl|indexes/index\.|\.warc|\.wacz")
_ENDINGS = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".warc": "warc", ".arc": "warc",
    ".csv": "csv", ".tsv": "csv", ".rdf": "dmoz", ".u8": "dmoz", ".html": "bookmarks", ".htm": "bookmarks",
    ".md": "markdown", ".markdown": "markdown", ".opml": "opml", ".parquet": "parquet",
}  # fmt: skip


@contextmanager
def open_detected(
    name: str, given: str | None, tell: Callable[[str, bytes], str] | None = None
) -> Iterator[tuple[str, IO[bytes]]]:
    """The format and the content. A folder, which can only be Curlie's, has none."""
    if Path(name).expanduser().is_dir() and given in (None, "curlie") and not tell:
        yield "curlie", io.BytesIO()
        return
    with open_input(name) as opened, ExitStack() as stack:
        head, file = _peek(opened)
        if compression := compression_of(head):
            head, file = _peek(stack.enter_context(decompressing(file, compression)))
        if (kind := given or (tell or format_of)(name, head)) == "csv":
            refuse_pages(decode(head, ""), name)
        yield kind, file


def format_of(name: str, head: bytes) -> str:
    plain = split_compression(name.lower())[0]
    if head.startswith(b"PAR1") and b"\0" in head:
        return "parquet"
    if head.lstrip().startswith((b"WARC/", b"filedesc://")):
        return "warc"
    if head[257:262] == b"ustar":
        return "curlie"
    if plain.endswith(".wacz") or (head.startswith(b"PK\x03\x04") and _IN_WACZ.search(head)):
        return "wacz"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ShiwakeError(f"{name} is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
    if re.search(r"-[cs]\.tsv$", plain) and re.match(rb"(http.*\t\d+\r?|\d+\t.*\t\d+\t.*)\n", head):
        raise ShiwakeError(f"{name} is one part of Curlie's dump; name the whole archive, or its folder")
    text = decode(head, "").lstrip()
    ending = _ENDINGS.get(Path(plain).suffix)
    # Markdown may open with anything, such as a template's braces.
    if ending == "markdown":
        return ending
    if re.match(r"\{|\[\s*(\{|$)", text):
        return "jsonl"
    if is_opml(text):
        return "opml"
    if text.startswith("<") and re.search(r"<(\w+:)?RDF\b", text):
        return "dmoz"
    if text.startswith("<") and re.search(r"NETSCAPE-Bookmark|<DT>\s*<(A|H3)\b", text, re.I):
        return "bookmarks"
    if ending:
        return ending
    if re.search(r"^\s*(?:[-*+|]|\d+\.) .*\]\(https?://", text, re.M):
        return "markdown"
    if not text:
        return "jsonl"
    if "\0" in text or text.startswith("<") or not re.search("[,;\t]", text):
        raise ShiwakeError(f"cannot tell what {name} is; name its format with --format (see --help)")
    return "csv"


def _peek(file: IO[bytes]) -> tuple[bytes, io.BufferedReader]:
    """A pipe cannot be rewound, and a file that is cut short must still give what it has."""
    rewound = _Rewound(file)
    return rewound.head, io.BufferedReader(rewound, 2**16)


class _Rewound(io.RawIOBase):
    def __init__(self, file: Any) -> None:
        self._file, self.head = file, b""
        try:
            while len(self.head) < _HEAD_BYTES and (more := file.read1(_HEAD_BYTES - len(self.head))):
                self.head += more
        except EOFError:
            if not self.head:
                raise
        self._unread = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        data = data or self._file.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)
