"""Pages from Parquet, whose rows are read as the lines of JSON Lines are."""

from collections.abc import Iterator
from typing import IO, Any

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import IncomingPage, Problem, Tombstone, seekable
from pipelines.formats.page_columns import page_columns
from pipelines.formats.page_lines import read_page_row
from pipelines.formats.parquet import require_pyarrow
from pipelines.text.decoding import decode

# Other columns, such as embeddings, may be most of the file.
_WANTED = {*page_columns(deleted=True), "html"} - {"predicted"}
_BATCH_ROWS = 64


def read_parquet(file: IO[bytes], name: str, default_url: str = "") -> Iterator[IncomingPage | Tombstone | Problem]:
    require_pyarrow()
    import pyarrow as pa

    number = 0
    with seekable(file, name) as whole:
        try:
            for number, row in enumerate(_rows(whole, name, needs_url=not default_url), 1):
                yield read_page_row(f"{name}, row {number}", row, default_url)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = " ".join(str(error).split())[:200]
            rest = f" after row {number}" * bool(number)
            raise ShiwakeError(
                f"cannot read {name}{rest} as Parquet; it may be damaged or cut short: {reason}"
            ) from None


def _rows(file: IO[bytes], name: str, *, needs_url: bool) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    # With a buffer, a column is read page by page, however large another program made its row groups.
    table = ParquetFile(file, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True)
    names = table.schema_arrow.names
    found = {each.strip().lower(): each for each in names if each.strip().lower() in _WANTED}
    if (needs_url and "url" not in found) or found.keys().isdisjoint({"text", "html", "deleted"}):
        raise ShiwakeError(f"{name} needs the columns `url` and `text` or `html`; it has {', '.join(names)[:200]}")
    for batch in table.iter_batches(_BATCH_ROWS, columns=list(found.values()), use_threads=False):
        for values in zip(*map(_values, batch.columns), strict=True):
            yield dict(zip(batch.schema.names, values, strict=True))


def _values(column: Any) -> list[Any]:
    """As JSON would have them: times and bytes are text."""
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)  # In UTC, whatever zone it was shown in.
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    return [decode(value, "") if isinstance(value, bytes) else value for value in column.to_pylist()]
