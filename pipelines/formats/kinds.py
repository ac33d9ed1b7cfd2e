"""The formats that `export` writes, and which of them a name and `--format` choose."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.compression import COMPRESSIONS, split_compression
from pipelines.formats.output import is_stream, refuse_database
from pipelines.formats.parquet import require_pyarrow


class Kind(NamedTuple):
    endings: tuple[str, ...]
    is_table: bool = True
    """It holds any rows, so it serves for the shards of a data set and for the rows by site."""
    is_packed: bool = False
    """It has a compression of its own."""


KINDS = {
    "jsonl": Kind(("jsonl", "ndjson", "json")),
    "parquet": Kind(("parquet",), is_packed=True),
    "csv": Kind(("csv",)),
    "tsv": Kind(("tsv",)),
    "xlsx": Kind(("xlsx",), is_packed=True),
    "warc": Kind(("warc",), is_table=False),
    "fasttext": Kind((), is_table=False),
}
TABLES = tuple(name for name, kind in KINDS.items() if kind.is_table)
_BY_ENDING = {ending: name for name, kind in KINDS.items() for ending in kind.endings}
_PACKING = f"add {' or '.join(f'.{ending}' for ending in COMPRESSIONS)} to compress"
# `--format` frees a name such as train.txt, but one of these would still say something false.
_OTHER_PACKINGS = ("7z", "br", "bz2", "gzip", "lz4", "lzma", "tar", "tgz", "zip", "zstd")


class Format(NamedTuple):
    kind: str
    compression: str = ""

    def __str__(self) -> str:
        return ".".join(filter(None, self))


SHARD_FORMAT = Format("jsonl", "gz")


def file_format(name: str, asked: str | None = None, kinds: Sequence[str] = tuple(KINDS)) -> Format:
    """JSON Lines where neither says. Refuses what would make the name misleading."""
    ending, named = _named(name)
    is_unknown = bool(ending) and not named.kind and not is_stream(name)
    if is_unknown and (not asked or ending in _OTHER_PACKINGS):
        with suppress(OSError):
            refuse_database(Path(name).expanduser())
        endings = ", ".join(f".{each}" for kind in kinds for each in KINDS[kind].endings)
        hint = "" if ending in _OTHER_PACKINGS else f"; or give --format, one of {', '.join(kinds)}"
        raise ShiwakeError(f"there is no format for the ending .{ending}; use {endings} ({_PACKING}){hint}")
    form = _agreed(name, named, asked, kinds)
    if name == "-" and (form.compression or KINDS[form.kind].is_packed) and sys.stdout.isatty():
        raise ShiwakeError(f"{form} is not for a terminal; name a file, or redirect standard output")
    return form


def shard_format(name: str, asked: str | None = None) -> Format:
    """A folder may have any name, but one such as corpus.parquet says what it holds."""
    named = _named(name)[1]
    form = _agreed(name, named if named.kind in TABLES else Format(""), asked, TABLES)
    return SHARD_FORMAT if form == Format("jsonl") else form


def _named(name: str) -> tuple[str, Format]:
    """The ending before any compression's, and what the name says. Its kind is "" unless that ending is known."""
    rest, compression = split_compression(PurePath(name.lower()).name)
    ending = PurePath(rest).suffix[1:]
    return ending, Format(_BY_ENDING.get(ending, ""), compression)


def _agreed(name: str, named: Format, asked: str | None, kinds: Sequence[str]) -> Format:
    kind, compression = named.kind or "jsonl", named.compression
    if asked:
        word, packing = split_compression(asked.lower().removeprefix("."))
        kind, compression = _BY_ENDING.get(word, word), packing or compression
    if kind not in kinds:
        here = " for this export" * (kind in KINDS)
        raise ShiwakeError(f"there is no format {kind!r}{here}; there is {', '.join(kinds)} ({_PACKING})")
    if named.kind not in ("", kind) or (any(named) and compression != named.compression):
        raise ShiwakeError(f"the name {name} says {named}, but --format says {asked}; change one, or drop --format")
    if compression and KINDS[kind].is_packed:
        raise ShiwakeError(f"{kind} is compressed already; leave out .{compression}")
    if kind == "parquet":
        require_pyarrow()
    return Format(kind, compression)
