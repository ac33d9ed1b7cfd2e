"""Writing the rows by site, in any format of tables."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args, get_origin, get_type_hints

from pipelines.by_site.inputs import distinct, inputs_of
from pipelines.by_site.rows import SiteRow, SiteRows
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.formats.columns import ColumnType, ListOf, Scalar
from pipelines.formats.kinds import Format
from pipelines.formats.table_output import Written, write_table
from pipelines.labeller import Labeller
from pipelines.masking.text import mask_text, mask_url
from pipelines.options import Options

_PATHS = ("category", "runner_up")
_SCALARS: dict[object, Scalar] = {int: "int64", float: "float64", bool: "bool"}


def _column_type(hint: Any) -> ColumnType:
    if get_origin(hint) is tuple:
        return ListOf("string")
    return next((_SCALARS[each] for each in (hint, *get_args(hint)) if each in _SCALARS), "string")


_OURS = {name: _column_type(str if name in _PATHS else hint) for name, hint in get_type_hints(SiteRow).items()}


def _masked(row: dict[str, Any]) -> dict[str, Any]:
    """The terms go, since they may be pieces of an address."""

    def masked(name: str, value: Any) -> Any:
        if not isinstance(value, str) or name == "site":
            return () if name == "terms" else value
        return mask_url(value) if value.startswith(("http://", "https://")) else mask_text(value)

    return {name: masked(name, value) for name, value in row.items()}


class SiteTable:
    def __init__(self, store: Store, options: Options, *, mask: bool = False) -> None:
        self._mask = mask
        self._rows = SiteRows(store, Labeller(store, options) if CURRENT_MODEL.read(store) else None)
        self._theirs, self._inputs = inputs_of(store)
        given = ["input", *distinct(["input", *_OURS, *self._theirs])[1 + len(_OURS) :]]
        self._columns = {name: _column_type(str) for name in given} | _OURS
        self.outcomes: Counter[str] = Counter()

    def write(self, name: str, form: Format) -> Written:
        rows = (dict(zip(self._columns, row, strict=True)) for row in self._values())
        return write_table(name, form, self._columns, map(_masked, rows) if self._mask else rows, "sites")

    def _values(self) -> Iterator[list[Any]]:
        for given, row in self._rows.of(self._inputs):
            self.outcomes[row.outcome] += 1
            ours = vars(row) | {name: " > ".join(getattr(row, name)) for name in _PATHS}
            yield [given.text, *(given.cells.get(name, "") for name in self._theirs), *ours.values()]
