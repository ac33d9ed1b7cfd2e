"""What the report's charts draw, in a square of 100 with the origin at the top left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from classifiers.evaluation import Evaluation


@dataclass(frozen=True, slots=True)
class Dot:
    x: float
    y: float
    radius: float
    note: str


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    line: Sequence[tuple[float, float]]
    dots: Sequence[Dot] = ()


def precision_recall(results: Sequence[Evaluation]) -> dict[str, list[Series]]:
    """A chart for each title, with a series for each variant."""
    charts: dict[str, list[Series]] = {}
    for result in results:
        accepted = result.overall.hierarchical
        dot = Dot(*_place(accepted.recall, accepted.precision), 1.8, f"hierarchical F1 {accepted.f1:.1%}")
        # In a flat tree, the one depth is all of them.
        for curve in result.curves if len(result.curves) > 2 else result.curves[:1]:
            line = [_place(point.recall, point.precision) for point in curve.points]
            title, dots = (f"Depth {curve.depth}", []) if curve.depth else ("All depths", [dot])
            charts.setdefault(title, []).append(Series(result.name, line, dots))
    return charts


def reliability(results: Sequence[Evaluation]) -> list[Series]:
    series = []
    for result in results:
        bins = result.calibration.bins
        total = sum(each.predictions for each in bins)
        dots = [
            Dot(
                *_place(each.score, each.accuracy),
                round(0.6 + 3 * math.sqrt(each.predictions / total), 1),
                f"{each.accuracy:.0%} of {each.predictions:,} right, at a mean score of {each.score:.2f}",
            )
            for each in bins
        ]
        series.append(Series(result.name, [(dot.x, dot.y) for dot in dots], dots))
    return series


def _place(across: float, up: float) -> tuple[float, float]:
    return round(100 * across, 1), round(100 * (1 - up), 1)
