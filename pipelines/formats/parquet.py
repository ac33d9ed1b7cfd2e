"""Writing a table as Parquet. pyarrow is an extra, and is imported only when it is used."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.columns import Columns, ColumnType, ListOf, Row, RowWriter

_BATCH_ROWS = 100
_GROUP_BYTES = 16 * 2**20
"""Before compression. One row group is in memory at a time, for the writer and for most readers."""
_PARSERS: dict[str, Callable[[str], date]] = {"date": date.fromisoformat, "time": datetime.fromisoformat}


def require_pyarrow() -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError as error:
        raise ShiwakeError(
            "Parquet needs pyarrow. Install shiwake with its extra, shiwake[parquet];"
            " in a checkout, run `uv sync --extra parquet`."
        ) from error


@contextmanager
def parquet_writer(file: IO[bytes], columns: Columns) -> Iterator[RowWriter]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    schema = pa.schema([(name, _arrow_type(each)) for name, each in columns.items()])
    rows: list[Row] = []
    group: list[Any] = []
    size = 0

    def convert() -> None:
        nonlocal size
        values = {name: _values(rows, name, each) for name, each in columns.items()}
        group.append(pa.RecordBatch.from_pydict(values, schema))
        size += group[-1].nbytes
        rows.clear()

    def flush() -> None:
        nonlocal size
        writer.write_table(pa.Table.from_batches(group, schema))
        group.clear()
        size = 0

    def write(row: Row) -> None:
        if len(rows) == _BATCH_ROWS:
            convert()
        if size >= _GROUP_BYTES:
            flush()
        rows.append(row)

    with ParquetWriter(file, schema, compression="zstd", compression_level=3, write_page_checksum=True) as writer:
        yield write
        convert()
        flush()


def _arrow_type(kind: ColumnType) -> Any:
    import pyarrow as pa

    if isinstance(kind, ListOf):
        return pa.list_(_arrow_type(kind.item))
    if isinstance(kind, dict):
        return pa.struct([(name, _arrow_type(each)) for name, each in kind.items()])
    # Parquet has no unit of seconds.
    return pa.timestamp("ms", "UTC") if kind == "time" else pa.type_for_alias("date32" if kind == "date" else kind)


def _values(rows: list[Row], name: str, kind: ColumnType) -> list[Any]:
    values = [row.get(name) for row in rows]
    if isinstance(kind, str) and (parse := _PARSERS.get(kind)):
        return [_parsed(parse, value) for value in values]
    return values


def _parsed(parse: Callable[[str], date], value: str | None) -> date | None:
    try:
        return parse(value) if value else None
    except ValueError:  # A user's pipeline may have put anything there.
        return None
