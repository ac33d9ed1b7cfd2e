"""Work in progress, under a hidden name. Its writer holds a lock on it, so one that nobody holds is a dead writer's."""

import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

NEW, _OLD = "new", "old"
_DRAFT = re.compile(r"\.shiwake-[0-9a-f]{8}\.part")


def draft_file(place: Path) -> AbstractContextManager[Path]:
    """An empty file that is gone after the block, unless it was renamed."""
    return _draft(place, lambda path: path.touch(exist_ok=False))


def draft_folder(place: Path) -> AbstractContextManager[Path]:
    """An empty folder that is gone after the block."""
    return _draft(place, lambda path: path.mkdir(0o700))


def swap_in(draft: Path, path: Path) -> None:
    """Give the draft's folder `NEW` this name. The earlier folder waits in the draft, to go back if that fails."""
    if path.exists():
        shutil.copymode(path, draft / NEW)
        (draft / _OLD).mkdir()
        path.rename(draft / _OLD / path.name)
    (draft / NEW).rename(path)


def sweep(place: Path) -> None:
    """Clear up after this user's killed writers. What cannot be cleared is no reason to stop the next one."""
    with suppress(OSError), os.scandir(place) as entries:
        for path in [Path(entry) for entry in entries if _DRAFT.fullmatch(entry.name)]:
            with suppress(OSError), _opened(path) as descriptor:
                if os.fstat(descriptor).st_uid == os.geteuid():
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _discard(path)


@contextmanager
def _draft(place: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    sweep(place)
    while True:
        path = place / f".shiwake-{secrets.token_hex(4)}.part"
        create(path)
        with ExitStack() as held:
            try:
                with suppress(OSError):  # Where the file system has no locks, no sweep gets one either.
                    fcntl.flock(held.enter_context(_opened(path)), fcntl.LOCK_EX)
                # Another writer's sweep may have come between making it and locking it.
                if path.exists():
                    yield path
                    return
            finally:
                with suppress(OSError):
                    _discard(path)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _discard(draft: Path) -> None:
    if not draft.is_dir():
        draft.unlink(missing_ok=True)
        return
    if (draft / NEW).exists():
        # The swap was not finished, so this is the only copy. If it cannot go back, the draft stays.
        for earlier in list(draft.glob(f"{_OLD}/*")):
            earlier.rename(draft.parent / earlier.name)
    shutil.rmtree(draft)
