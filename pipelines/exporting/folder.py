"""Replacing a data set's folder as a whole, and never anyone else's."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classifiers.errors import ShiwakeError
from pipelines.formats.drafts import NEW, draft_folder, swap_in, sweep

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
        sweep(path)
        with draft_folder(path.parent) as draft:
            _refuse_others(path, name)
            (draft / NEW).mkdir()
            yield draft / NEW
            # A long export leaves time for someone to put a file there.
            _refuse_others(path, name)
            swap_in(draft, path)
    except OSError as error:
        raise ShiwakeError(f"cannot write {name}: {error.strerror or error}") from error


def listed_shards(path: Path) -> dict[str, str]:
    """The SHA-256 of each shard by its path in the folder; empty unless the folder is a data set."""
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        shards = {str(shard["path"]): shard["sha256"] for shard in manifest["shards"]}
        return shards if manifest["kind"] == KIND else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _refuse_others(path: Path, name: str) -> None:
    if not path.exists():
        return
    if not path.is_dir():
        raise ShiwakeError(f"{name} is a file, and a data set is a folder; name a new one")
    ours = {MANIFEST, CARD, DATA, *shards} if (shards := listed_shards(path)) else set()
    for each in path.rglob("*"):
        if (found := each.relative_to(path).as_posix()) not in ours:
            raise ShiwakeError(f"{name} holds {found}, which is no part of an earlier data set; name a new folder")
