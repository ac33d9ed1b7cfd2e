"""A data set's folder stands for its shards."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from classifiers.errors import ShiwakeError
from pipelines.exporting.folder import DATA, MANIFEST, listed_shards


def with_shards(names: Sequence[str], *, verify: bool = False) -> list[str]:
    """The names, with each data set's shards in its place. `verify` reads them through, against the manifest."""
    return [file for name in names for file in list(_shards(name, verify)) or [name]]


def _shards(name: str, verify: bool) -> Iterator[str]:
    folder = Path(name).expanduser()
    shards = {} if name == "-" else listed_shards(folder)
    if not shards and (folder / MANIFEST).is_file() and (folder / DATA).is_dir():
        raise ShiwakeError(f"{folder / MANIFEST} is damaged, or not shiwake's; name the files in {folder / DATA}")
    for shard, digest in shards.items():
        path, listed = folder / shard, PurePosixPath(shard)
        if str(listed.parent) != DATA or not path.is_file():
            raise ShiwakeError(f"{name} lacks the shard {shard}; to import the others, name them")
        if not {".jsonl", ".parquet"}.intersection(listed.suffixes):
            raise ShiwakeError(f"{name} holds spreadsheets; only a data set in JSON Lines or Parquet can be imported")
        if verify and _digest(path) != digest:
            raise ShiwakeError(f"{path} is damaged, or was edited after the export; to import it anyway, name it")
        yield str(path)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ShiwakeError(f"cannot read {path}: {error.strerror}") from error
