"""Replacing a data set's folder as a whole, and never anyone else's."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classifiers.errors import ShiwakeError

MANIFEST, CARD, DATA = "manifest.json", "README.md", "data"
KIND = "shiwake data set"


@contextmanager
def replacing_folder(name: str) -> Iterator[Path]:
    """An empty folder that takes the name once the block has ended well."""
    if name in ("-", ""):
        raise ShiwakeError("a data set is a folder; give its name")
    try:
        path = Path(name).expanduser().resolve()
        if Path.cwd().is_relative_to(path):
            raise ShiwakeError(f"a data set cannot replace {name}, which holds the working folder; name a new folder")
        _refuse_others(path, name)
        draft = path.with_name(f".shiwake-{secrets.token_hex(4)}.part")
        draft.mkdir()
        try:
            yield draft
            # A long export leaves time for someone to put a file there.
            _refuse_others(path, name)
            _swap(draft, path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ShiwakeError(f"cannot write {name}: {error.strerror}") from error


def _swap(draft: Path, path: Path) -> None:
    earlier = draft.with_suffix(".old")
    try:
        if path.exists():
            shutil.copymode(path, draft)
            path.rename(earlier)
        draft.rename(path)
    finally:
        if earlier.exists() and not path.exists():
            earlier.rename(path)
    shutil.rmtree(earlier, ignore_errors=True)


def _refuse_others(path: Path, name: str) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise ShiwakeError(f"{name} is a file, and a data set is a folder; name a new one")
    ours = _our_files(path)
    for each in path.rglob("*"):
        if (found := each.relative_to(path).as_posix()) not in ours:
            raise ShiwakeError(f"{name} holds {found}, which is no part of an earlier data set; name a new folder")


def _our_files(path: Path) -> set[str]:
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        shards = {shard["path"] for shard in manifest["shards"]}
        return {MANIFEST, CARD, DATA, *shards} if manifest["kind"] == KIND else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()
