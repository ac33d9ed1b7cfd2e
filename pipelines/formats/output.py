"""Writing a file so that it is either complete or left as it was."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from classifiers.errors import ShiwakeError
from pipelines.formats.compression import compressing, split_compression
from pipelines.formats.drafts import draft_file


@contextmanager
def open_output(name: str, compression: str | None = None) -> Iterator[IO[bytes]]:
    """`-` is standard output. Unless a compression is given, or "" for none, the name's ending chooses it."""
    if compression is None:
        compression = split_compression(name)[1]
    try:
        with _opened(name) as file, compressing(file, compression) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ShiwakeError(f"cannot write {name}: {error.strerror or error}") from error


def is_stream(name: str) -> bool:
    """Standard output, a pipe or a device, which cannot be replaced, only written to."""
    path = os.path.expanduser(name)  # noqa: PTH111  (pathlib raises for a name that cannot be looked up.)
    return name == "-" or (os.path.exists(path) and not os.path.isfile(path))  # noqa: PTH110, PTH113


def scratch_place(name: str) -> Path:
    """Where temporary files go: beside the output, since /tmp may be small, and the next export sweeps there."""
    return Path(tempfile.gettempdir()) if is_stream(name) else Path(name).expanduser().resolve().parent


def refuse_database(path: Path) -> None:
    """`export shiwake.db` is an easy slip, and would cost the whole crawl."""
    for candidate in {path, Path(re.sub("-(wal|shm)$", "", str(path)))}:
        if candidate.is_file():
            with candidate.open("rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    raise ShiwakeError(f"{path} is a database and will not be overwritten; name another file")


@contextmanager
def _opened(name: str) -> Iterator[IO[bytes]]:
    path = Path(name).expanduser()
    if name == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(name):
        with path.open("wb") as file:
            yield file
    else:
        refuse_database(path)
        path = path.resolve()
        with draft_file(path.parent) as draft, draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            draft.replace(path)
