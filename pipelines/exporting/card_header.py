"""The data card's YAML, which tells Hugging Face `datasets` the files and their types."""

import json
import re
from typing import Any

from pipelines.exporting.folder import DATA
from pipelines.formats.cells import sheet_columns
from pipelines.formats.columns import Columns, ColumnType, ListOf
from pipelines.formats.compression import split_compression
from pipelines.formats.page_columns import page_columns

_DTYPES = {"date": "date32", "time": "timestamp[s, tz=UTC]"}


def card_header(manifest: dict[str, Any]) -> str:
    header: dict[str, object] = {
        "language": [code for code in manifest["languages"] if re.fullmatch("[a-z]{2}", code)],
        "task_categories": ["text-classification"],
    }
    files = [{"split": split, "path": f"{DATA}/{split}-*.{manifest['format']}"} for split in manifest["splits"]]
    config: dict[str, object] = {"config_name": "default", "data_files": files}
    kind, columns = split_compression(manifest["format"])[0], page_columns(vectors=manifest["vectors"])
    if kind in ("csv", "tsv"):
        # `datasets` reads these with pandas, to which the title `NA` is a null, and an integer cannot be one.
        config |= {"sep": "\t" if kind == "tsv" else ",", "keep_default_na": False, "na_values": [""]}
        columns = {name: "float64" if each == "int64" else each for name, each in sheet_columns(columns).items()}
    if kind != "xlsx":  # `datasets` reads no workbooks.
        header |= {"configs": [config], "dataset_info": {"features": _features(columns)}}
    # JSON is YAML, and its quotes keep Norwegian's `no` from being false.
    return "\n".join(["---", *(f"{name}: {json.dumps(value)}" for name, value in header.items()), "---"])


def _features(columns: Columns) -> list[dict[str, Any]]:
    """Left to guess from the first rows, a reader takes empty lists and nulls for types of their own."""
    return [{"name": name, **_feature(kind)} for name, kind in columns.items()]


def _feature(kind: ColumnType) -> dict[str, Any]:
    if isinstance(kind, ListOf):
        item = _feature(kind.item)
        return {"list": item.get("dtype") or item.get("struct") or item}
    return {"struct": _features(kind)} if isinstance(kind, dict) else {"dtype": _DTYPES.get(kind, kind)}
