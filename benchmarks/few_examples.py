"""Accuracy from category names alone, as examples arrive, and with examples for only half of the categories.

usage: few_examples.py CORPUS [--examples 0 1 3 10 all] [--fold N] [--names FILE]

CORPUS is JSON Lines as `shiwake import` reads it, perhaps xz-compressed, with a `fold` on each line. One fold is
tested. The examples are drawn from the others, and all other pages stay in the store with no label. FILE is a JSON
object that gives a category's name a second one, for a corpus whose labels are not in the language of its pages.
"""

import argparse
import json
import lzma
import random
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from classifiers.documents import CategoryPath, Document, Example, Guess
from classifiers.evaluation import metrics
from classifiers.names.queries import Name
from classifiers.training import train
from classifiers.tree import Tree
from crawler.api import Corpus
from pipelines.corpus.documents import documents_of
from pipelines.corpus.names import name_of
from pipelines.corpus.unlabelled import unlabelled_sample
from pipelines.db.tables import Category, Page
from pipelines.stores.opening import open_store
from pipelines.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Trial:
    """A corpus, analysed once."""

    training: list[Example]
    test: list[Example]
    sample: list[Document]
    names: dict[CategoryPath, Name]

    def examples(self, most: float, categories: Collection[CategoryPath]) -> list[Example]:
        taken: Counter[CategoryPath] = Counter()
        chosen = []
        for example in self.training:
            taken[example.paths[0]] += 1
            if taken[example.paths[0]] <= most and all(path in categories for path in example.paths):
                chosen.append(example)
        return chosen

    def answers(self, examples: Sequence[Example], with_names: bool = True) -> list[metrics.Answer]:
        labelled = {example.document.url for example in examples}
        unlabelled = [document for document in self.sample if document.url not in labelled]
        model = train(examples, names=self.names if with_names else None, unlabelled=unlabelled).model
        guesses: list[list[Guess]] = model.predict([example.document for example in self.test])
        return [
            metrics.Answer(each.document.site, "", each.paths, guessed)
            for each, guessed in zip(self.test, guesses, strict=True)
        ]


def read_trial(corpus: Path, fold: int, second_names: Mapping[str, str]) -> Trial:
    with (lzma.open if corpus.suffix == ".xz" else open)(corpus, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    with tempfile.TemporaryDirectory() as folder:
        pages, location = Path(folder, "pages.jsonl"), f"{folder}/shiwake.db"
        bare = ({key: row[key] for key in ("url", "site", "title", "text", "html") if key in row} for row in rows)
        pages.write_text("".join(json.dumps(row) + "\n" for row in bare))
        Corpus(location).import_files([pages])
        with open_store(location) as store:
            documents = {each.url: each for batch in store.batches(Page) for each in documents_of(store, batch)}
            sample = list(unlabelled_sample(store))
    parts: tuple[list[Example], list[Example]] = [], []
    for row in random.Random(fold).sample(rows, len(rows)):
        if row.get("labels") and row["url"] in documents:
            parts[row["fold"] == fold].append(Example(documents[row["url"]], tuple(map(tuple, row["labels"]))))
    tokenizer, names = Tokenizer(), {}
    for node in Tree(path for part in parts for example in part for path in example.paths).nodes:
        others = (second_names[node[-1]],) if node[-1] in second_names else ()
        names[node] = name_of(Category("", node, other_names=others), tokenizer)
    return Trial(*parts, sample, names)


def recall(answers: Sequence[metrics.Answer], categories: Collection[CategoryPath]) -> float:
    """Of the pages in these categories, the percentage whose best guess is exactly right."""
    own = [answer for answer in answers if answer.paths[0] in categories]
    return 100 * sum(bool(each.guesses) and each.guesses[0].path in each.paths for each in own) / max(len(own), 1)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--examples", nargs="+", default=["0", "1", "3", "10", "all"])
    parser.add_argument("--fold", type=int, default=0)
    parser.add_argument("--names", type=Path)
    args = parser.parse_args()
    trial = read_trial(args.corpus, args.fold, json.loads(args.names.read_text("utf-8")) if args.names else {})
    categories = sorted({path for example in trial.training + trial.test for path in example.paths})
    taught, untaught = set(categories[::2]), set(categories[1::2])
    print("examples    hF  no tree  top level  no category  calibration error  recall: with examples  without")
    for count in args.examples:
        most = float("inf") if count == "all" else int(count)
        examples = trial.examples(most, set(categories))
        answers = trial.answers(examples)
        overall = metrics.summarise(answers)
        plain = f"{100 * metrics.summarise(trial.answers(examples, False)).hierarchical.f1:.1f}" if examples else "-"
        mixed = trial.answers(trial.examples(most, taught)) if examples else answers
        print(
            f"{count:>8} {100 * overall.hierarchical.f1:5.1f} {plain:>8} {100 * overall.top_accuracy:10.1f} "
            f"{100 * (1 - overall.coverage):12.1f} {metrics.reliability(answers).error:18.2f} "
            f"{recall(mixed, taught):22.0f} {recall(mixed, untaught):8.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
