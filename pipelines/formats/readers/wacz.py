"""WACZ: a zip archive of WARC files, or of further WACZ files."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, cast

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem, seekable
from pipelines.formats.readers.warc import Record, read_warc

# zipfile raises RuntimeError for a member that is encrypted, or packed by a method that it lacks.
_DAMAGE = (zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error)


def read_wacz(file: IO[bytes], name: str) -> Iterator[Record]:
    with seekable(file, name) as whole:
        yield from _records(whole, name, (".warc", ".warc.gz", ".wacz"))


def _records(file: IO[bytes], name: str, endings: tuple[str, ...]) -> Iterator[Record]:
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise ShiwakeError(f"cannot read {name} as a WACZ file, which may be cut short: {error}") from None
    if min((each.header_offset for each in archive.infolist()), default=0):
        # Having lost the index, zipfile takes that of the last WACZ inside.
        raise ShiwakeError(f"cannot read {name} as a WACZ file: it is cut short")
    # macOS adds a hidden twin of each file.
    members = [
        each for each in archive.namelist() if each.lower().endswith(endings) and PurePosixPath(each).name[0] != "."
    ]
    if not members:
        raise ShiwakeError(f"{name} holds no WARC files")
    for member in members:
        where = f"{name}: {member}"
        try:
            with archive.open(member) as content:
                if member.lower().endswith(".wacz"):
                    yield from _records(content, where, endings[:-1])
                else:
                    is_gzip = cast(zipfile.ZipExtFile, content).peek(2).startswith(b"\x1f\x8b")
                    yield from read_warc(cast(IO[bytes], gzip.open(content)) if is_gzip else content, where)  # noqa: SIM115
        except ShiwakeError as error:
            yield Problem(name, str(error).replace(f"{name}: ", ""))
        except _DAMAGE as error:
            yield Problem(where, str(error))
