"""An evaluation as one HTML file, which runs no script and fetches nothing."""

from collections.abc import Sequence

from classifiers.evaluation import Evaluation
from pipelines.formats.report import charts, tables


def render_report(results: Sequence[Evaluation]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template("report.html").render(results=results, tables=tables, charts=charts)
