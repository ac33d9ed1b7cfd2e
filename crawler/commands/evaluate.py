import argparse
from contextlib import nullcontext

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import live, say


class Command(ShiwakeCommand):
    summary = "Measure classifiers on sites that they did not train on"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("--classifier", action="append", default=[], metavar="NAME", help='or NAME:{"option": 1}; may be repeated')
        add("--without", action="append", default=[], metavar="WHAT", help="add rows without tags, links or tags,links")
        add("--folds", type=int, default=5, metavar="N", help="how many parts to split the sites into (default: 5)")
        add("--quick", action="store_true", help="calibrate each model on one inner fold rather than five")
        add("--json", action="store_true", help="print JSON Lines, one for each variant, instead of tables")
        add("--html", metavar="FILE", help="also write a self-contained report; - prints it instead of tables")

    def execute(self, opts: argparse.Namespace) -> None:
        import json
        from dataclasses import asdict

        from crawler.cli.evaluation_table import evaluation_lines
        from pipelines.evaluating import evaluate_store
        from pipelines.formats.output import open_output
        from pipelines.formats.report import render_report

        if opts.json and opts.html == "-":
            raise ShiwakeError("--json and --html - cannot share standard output; name a file for the report")
        steps = ["Starting"]
        # The report is opened first, so that a bad name is refused before the long work.
        with self.store() as (store, options), nullcontext() if opts.html is None else open_output(opts.html) as report:
            with live(lambda: steps[-1]):
                results = evaluate_store(
                    store,
                    options,
                    opts.classifier,
                    opts.without,
                    folds=opts.folds,
                    quick=opts.quick,
                    progress=steps.append,
                )
            if report:
                report.write(render_report(results).encode(errors="replace"))
        if opts.html == "-":
            return
        if opts.json:
            for result in results:
                print(json.dumps(asdict(result), ensure_ascii=False))
        else:
            for line in evaluation_lines(results):
                show(line)
        if opts.html:
            say(f"Wrote {opts.html}.")
