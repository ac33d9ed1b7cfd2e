"""The fields of an exported page. Parquet's schema, the data card's features and a sheet's columns follow from this."""

from pipelines.formats.columns import GUESSES, PATHS, Columns, ColumnType, ListOf
from pipelines.text.content import FIELDS

DELETED = "deleted"
_ALWAYS: dict[str, ColumnType] = {
    "id": "string",
    "url": "string",
    "site": "string",
    "title": "string",
    "text": "string",
    "text_kind": "string",
    **{name: "date" if name == "published" else "string" for name in FIELDS},
    "language": "string",
    "fetched_at": "time",
    "depth": "int64",
    "labels": PATHS,
    "label_source": "string",
    "predicted": GUESSES,
    "provisional": "bool",
    "split": "string",
    "topic_changed": "bool",
    "left_out": "string",
    "quality": {
        "characters": "int64",
        "words": "int64",
        "repetition": "float64",
        "link_share": "float64",
        "language_confidence": "float64",
    },
}
_VECTOR: ColumnType = {"terms": ListOf("string"), "counts": ListOf("int64"), "weights": ListOf("float64")}


def page_columns(*, vectors: bool = False, deleted: bool = False) -> Columns:
    """`deleted` is for a delta."""
    columns = dict(_ALWAYS)
    if vectors:
        columns["vector"] = _VECTOR
    if deleted:
        columns[DELETED] = "bool"
    return columns
