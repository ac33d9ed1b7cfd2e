"""What a browser does to the runs of text: it hides some, and sets a table's cells side by side."""

from collections.abc import Sequence

from pipelines.text.elements import CELLS, Element
from pipelines.text.hints import HIDDEN, Hint
from pipelines.text.main_text.outline import Outline, outline_of
from pipelines.text.runs import Runs

_NEVER_THE_PAGE = int(Hint.DIALOG | Hint.POPUP | Hint.CONSENT | Hint.NAV)
_A_PAGE_OF_TEXT = 2000
_MOST_RUNS_IN_CELL = 30
_ROWS_AND_CELLS = CELLS | {"tr"}


def lay_out(runs: Runs, elements: Sequence[Element]) -> Outline:
    """Changes the runs, and gives the lines that they then make."""
    _hide(runs, elements)
    _join_rows(runs, elements)
    return outline_of(runs, elements)


def _hide(runs: Runs, elements: Sequence[Element]) -> None:
    """Empty the runs that nobody sees."""
    unseen = [each for each in elements if each[1] >= HIDDEN]
    offsets = runs.offsets() if unseen else []
    hidden: list[tuple[int, int]] = []
    for tag, hints, start, end in unseen:
        size = offsets[end] - offsets[start]
        # Streamed pages, and those that fade in, arrive hidden and are shown by a script.
        is_most = size == offsets[-1] or size > max(offsets[-1] / 2, _A_PAGE_OF_TEXT)
        if start < end and tag != "body" and not (is_most and not hints & _NEVER_THE_PAGE):
            while hidden and hidden[-1][0] >= start:
                hidden.pop()
            hidden.append((start, end))
    for start, end in hidden:
        if end < len(runs.gaps) and not runs.gaps[end].startswith("\n"):
            runs.gaps[end] = runs.gaps[start] or runs.gaps[end]
        runs.texts[start:end] = runs.gaps[start:end] = [""] * (end - start)


def _join_rows(runs: Runs, elements: Sequence[Element]) -> None:
    """Where no cell of a row has more than a line, the row becomes one line with tabs between its cells."""
    cells: list[tuple[int, int]] = []
    for tag, _, start, end in [each for each in elements if each[0] in _ROWS_AND_CELLS]:
        if tag in CELLS:
            cells.append((start, end))
        else:
            _join(runs, [cell for cell in cells if cell[0] >= start], start, end)
            cells = []


def _join(runs: Runs, cells: list[tuple[int, int]], start: int, end: int) -> None:
    # Only a row of many runs could be slow to look at, and it is a page's layout and no data.
    if len(cells) < 2 or end - start > _MOST_RUNS_IN_CELL * len(cells):
        return
    firsts = {
        column: first
        for column, cell in enumerate(cells)
        if (first := next((run for run in range(*cell) if runs.texts[run]), None)) is not None
    }
    lines = [run for run in range(start, end) if runs.gaps[run].startswith("\n")]
    if len(firsts) > 1 and lines == list(firsts.values()):
        previous = 0
        for column, run in firsts.items():
            runs.gaps[run] = "\n" * (run == lines[0]) + "\t" * (column - previous)
            previous = column
