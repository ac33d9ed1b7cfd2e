"""Writing a file so that it is either complete or left as it was."""

import gzip
import lzma
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from classifiers.errors import ShiwakeError


@contextmanager
def open_output(name: str, *, compress: bool = True) -> Iterator[IO[bytes]]:
    """`-` is standard output; a name that ends in `.gz` or `.xz` is compressed, unless the caller does that."""
    if name == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(name).expanduser()
    try:
        # A pipe or a device cannot be replaced, only written to.
        special = path.exists() and not path.is_file()
        if not special:
            refuse_database(path)
        with (
            path.open("wb") if special else _replacing(path.resolve()) as file,
            _compressed(file, path) if compress else nullcontext(file) as stream,
        ):
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ShiwakeError(f"cannot write {name}: {error.strerror}") from error


def refuse_database(path: Path) -> None:
    """`export shiwake.db` is an easy slip, and would cost the whole crawl."""
    for candidate in {path, Path(re.sub("-(wal|shm)$", "", str(path)))}:
        if candidate.is_file():
            with candidate.open("rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    raise ShiwakeError(f"{path} is a database and will not be overwritten; name another file")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".shiwake-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _compressed(file: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    match path.suffix.lower():
        case ".gz":
            # With no name or time in the header, the same corpus gives the same bytes.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        case ".xz":
            with lzma.open(file, "wb") as packed:
                yield packed
        case _:
            yield file
