"""An evaluation as rows of text, for the report and the terminal alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from classifiers.evaluation.results import Evaluation, Figures, Summary


@dataclass(frozen=True, slots=True)
class Table:
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
    """How many columns hold names. The rest hold numbers."""


def overall(results: Sequence[Evaluation]) -> Table:
    heads = ["Variant", "Top level", "Coverage", "hP", "hR", "hF", "Calibration error"]
    rows = []
    for result in results:
        *shares, f1 = _summary(result.overall)
        error = f"{result.calibration.error:.3f}" if result.calibration.bins else "-"
        rows.append([result.name, *shares, f"{f1} ± {_percent(result.margin)}", error])
    if len(results) > 1:
        heads.append("hF against first")
        for row, change in zip(rows, (result.difference for result in results), strict=True):
            row.append(f"{100 * change.f1:+.1f} ± {_percent(change.margin)}" if change else "")
    return Table(heads, rows)


def depths(results: Sequence[Evaluation]) -> Table:
    # The deepest cut leaves every path whole, so it is the last column.
    cuts = min(len(result.depths) for result in results) - 1
    rows = [
        [result.name, *(" / ".join(_figures(each)) for each in (*result.depths[:cuts], result.full_depth))]
        for result in results
    ]
    return Table(["Variant", *(f"Depth {depth + 1}" for depth in range(cuts)), "Full depth"], rows)


def languages(results: Sequence[Evaluation], limit: int | None = None) -> Table:
    rows = [
        [result.name, language.code or "unknown", f"{language.summary.pages:,}", *_summary(language.summary)]
        for result in results
        for language in result.languages[:limit]
    ]
    return Table(["Variant", "Language", "Pages", "Top level", "Coverage", "hP", "hR", "hF"], rows, names=2)


def categories(result: Evaluation, depth: int | None = None) -> Table:
    rows = [
        ["/".join(each.path), f"{each.figures.true:,}", f"{each.figures.predicted:,}", *_figures(each.figures)]
        for each in result.categories
        if depth is None or len(each.path) <= depth
    ]
    return Table(["Category", "Pages", "Predicted", "Precision", "Recall", "F1"], rows)


def confusions(result: Evaluation, limit: int | None = None) -> Table:
    rows = [["/".join(each.true), "/".join(each.predicted), f"{each.pages:,}"] for each in result.confusions[:limit]]
    return Table(["Labelled", "Predicted", "Pages"], rows, names=2)


def _summary(summary: Summary) -> list[str]:
    return [_percent(summary.top_accuracy), _percent(summary.coverage), *_figures(summary.hierarchical)]


def _figures(figures: Figures) -> list[str]:
    return [_percent(share) for share in (figures.precision, figures.recall, figures.f1)]


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"
