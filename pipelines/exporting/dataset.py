"""An export as a folder: shards for each split, a manifest and a data card."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.corpus.export_records import Record
from pipelines.corpus.splits import SPLITS
from pipelines.exporting.card import data_card
from pipelines.exporting.export import Export
from pipelines.exporting.folder import CARD, DATA, KIND, MANIFEST, replacing_folder
from pipelines.exporting.provenance import provenance
from pipelines.formats.columns import Columns, RowWriter
from pipelines.formats.jsonl import json_line
from pipelines.formats.kinds import SHARD_FORMAT, Format
from pipelines.formats.output import open_output
from pipelines.formats.page_columns import page_columns
from pipelines.formats.table_output import Written, table_writer
from pipelines.text.content import FIELDS

SHARD_SIZE = 50_000
UNASSIGNED = "unassigned"
_COUNTED = {"language": "languages", "label_source": "label_sources", "left_out": "flagged", "text_kind": "text_kinds"}


def write_dataset(export: Export, name: str, shard_size: int = SHARD_SIZE, form: Format = SHARD_FORMAT) -> Written:
    remarks: Counter[str] = Counter()
    with replacing_folder(name) as folder:
        (folder / DATA).mkdir()
        origin, census = provenance(export), _Census()
        columns = page_columns(vectors=export.form.vectors)
        shards = _write_shards(folder, map(census.add, export.records()), shard_size, form, columns, remarks)
        if not shards:
            raise ShiwakeError("there is no page to export, and an empty data set cannot be loaded")
        splits: Counter[str] = Counter()
        for shard in shards:
            splits[shard["split"]] += shard["pages"]
        manifest = {
            "kind": KIND,
            "pages": splits.total(),
            "splits": dict(splits),
            "format": str(form),
            "shard_size": shard_size,
            "shards": shards,
            "left_out": dict(sorted(export.left_out.items())),
            "masked": export.masked,
            **origin,
            **census.summary(),
        }
        with open_output(str(folder / CARD)) as file:
            file.write(data_card(manifest).encode())
        with open_output(str(folder / MANIFEST)) as file:
            file.write(msgspec.json.format(json_line(manifest)) + b"\n")
    return Written(splits.total(), remarks)


def _write_shards(
    folder: Path, records: Iterable[Record], size: int, form: Format, columns: Columns, remarks: Counter[str]
) -> list[dict[str, Any]]:
    def shard_name(split: str, number: int) -> str:
        return f"{DATA}/{split}-{number:05}.{form}"

    pages: dict[str, list[int]] = {split: [] for split in (*SPLITS, UNASSIGNED)}
    writers: dict[str, RowWriter] = {}
    with ExitStack() as everything:
        current = {split: everything.enter_context(ExitStack()) for split in pages}
        for record in records:
            split = record["split"] or UNASSIGNED
            if not pages[split] or pages[split][-1] == size:
                current[split].close()
                path = folder / shard_name(split, len(pages[split]))
                writers[split] = current[split].enter_context(table_writer(str(path), form, columns, remarks))
                pages[split].append(0)
            writers[split](record)
            pages[split][-1] += 1
    return [
        _describe(folder, shard_name(split, number), split, count)
        for split in pages
        for number, count in enumerate(pages[split])
    ]


def _describe(folder: Path, name: str, split: str, pages: int) -> dict[str, Any]:
    with (folder / name).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        return {"path": name, "split": split, "pages": pages, "bytes": file.tell(), "sha256": digest}


class _Census:
    """Grows with the tree, not with the pages."""

    def __init__(self) -> None:
        self._values: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._tree: Counter[CategoryPath] = Counter()
        self._times: list[str] = []

    def add(self, record: Record) -> Record:
        for field, name in _COUNTED.items():
            if value := record.get(field):
                self._values[name][value] += 1
        self._values["fields"].update(name for name in FIELDS if record[name])
        self._tree.update({tuple(path[: end + 1]) for path in record["labels"] for end in range(len(path))})
        times = [*self._times, record["fetched_at"]]
        self._times = [min(times), max(times)]
        return record

    def summary(self) -> dict[str, Any]:
        return {
            "fetched_between": self._times,
            **{name: dict(sorted(self._values[name].items())) for name in (*_COUNTED.values(), "fields")},
            "categories": [{"path": path, "pages": pages} for path, pages in sorted(self._tree.items())],
        }
