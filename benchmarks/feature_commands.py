"""The commands and the calls of the Python API that features.py times."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from feature_corpus import LONG_PAGE, LONG_PAGE_LINKS, Material
from running import MOST_SECONDS, NO_BROWSER, NO_DELAY, SHIWAKE, Usage, last_output, measure

NEW_STORE = "<new store>"
"""In a task's command, stands for an empty store of the same kind."""
_CALL = "from crawler.api import *\ncorpus = Corpus({location!r})\n{code}"


class Result(NamedTuple):
    name: str
    usage: Usage
    note: str = ""


@dataclass(frozen=True)
class Task:
    name: str
    command: Sequence[str | Path]
    needs: "Task | None" = None
    """It is run first, once and with no time limit."""
    prepare: Callable[[], object] = lambda: None
    is_needed: bool = False


@dataclass
class Bench:
    """One store, and how to run things on it."""

    name: str
    location: str
    material: Material
    new_store: Callable[[], AbstractContextManager[str]]
    done: set[str] = field(default_factory=set)

    def shiwake(self, *words: str, store: str = "") -> list[str | Path]:
        return [SHIWAKE, *words, "-s", f"SHIWAKE_STORE={store or self.location}"]

    def python(self, code: str) -> list[str | Path]:
        return [sys.executable, "-c", _CALL.format(location=self.location, code=code)]

    def results_of(self, task: Task, limit: float) -> Iterator[Result]:
        if task.needs:
            yield from self.results_of(task.needs, limit)
        if task.name not in self.done:
            self.done.add(task.name)
            yield self.run(task, MOST_SECONDS if task.is_needed else limit)

    def run(self, task: Task, limit: float = MOST_SECONDS) -> Result:
        folder, server = self.material.folder, self.material.server
        task.prepare()
        server.hits.clear()
        with self.new_store() if NEW_STORE in str(task.command) else nullcontext("") as new:
            usage = measure(folder, [str(word).replace(NEW_STORE, new) for word in task.command], limit)
        if usage.status:
            return Result(task.name, usage, last_output(folder).strip().rpartition("\n")[2])
        pages = len(server.pages_served())
        return Result(task.name, usage, f"{pages / usage.seconds:,.0f} pages a second" if pages > 1 else "")


def build(bench: Bench) -> Result:
    """Fill the store by a crawl, which also trains a model and labels the pages."""
    result = _or_exit(bench.run(_crawl(bench, bench.location)))
    bench.done.add(result.name)
    bench.material.note_crawl()
    return result


def copy_to(bench: Bench, source: Bench) -> Result:
    return _or_exit(bench.run(Task(f"`copy` from {source.name}", source.shiwake("copy", bench.location))))


def search_index(bench: Bench) -> Task:
    command = bench.shiwake("unusual", bench.material.words["a rarer word"])
    return Task("`unusual`, building the search index", command, is_needed=True)


def reading_tasks(bench: Bench) -> Iterator[Task]:
    """Those that leave the store fit for others, even if they are stopped."""
    material, shiwake, python = bench.material, bench.shiwake, bench.python
    yield Task("`--help`", [SHIWAKE, "--help"])
    for words in ("status", "changes", "changes --runs", "misfiled", "block", "accept --all"):
        yield Task(f"`{words}`", shiwake(*words.split()))
    yield Task("`why`", shiwake("why", material.url))
    yield Task("`classify` a file", shiwake("classify", "page.html"))
    yield Task("`classify` a stored URL", shiwake("classify", material.url))
    yield (save := _save(bench))
    yield Task("`classify --model`", shiwake("classify", "--model", "model.bin", "page.html"), save)
    yield Task("`preview`", shiwake("preview", material.server.url(), *NO_DELAY, *NO_BROWSER, store=NEW_STORE))
    long_page = shiwake("preview", material.server.url(path=LONG_PAGE), *NO_DELAY, *NO_BROWSER, store=NEW_STORE)
    yield Task(f"`preview` of {LONG_PAGE_LINKS:,} links", long_page)
    for words in ("out.jsonl", "out.jsonl.zst", "out.jsonl.xz", "out.csv --by-site", "out --dataset"):
        yield Task(f"`export {words}`", shiwake("export", *words.split()))
    yield Task("`export --since`", shiwake("export", "out.jsonl", "--since", "1"))
    yield (index := search_index(bench))
    for command in ("unusual", "images"):
        for kind, word in material.words.items():
            yield Task(f"`{command}`, {kind}", shiwake(command, word), index)
    yield Task("`evaluate`", shiwake("evaluate"))
    yield Task("`copy`", shiwake("copy", NEW_STORE))
    yield Task("`import`", shiwake("import", "pages.jsonl", store=NEW_STORE), prepare=material.write_pages)
    yield _crawl(bench, NEW_STORE)

    page = "open('page.html', encoding='utf-8').read()"
    yield Task("API: `import crawler.api`", python(""))
    yield Task("API: the first of `pages()`", python("next(corpus.pages())"))
    yield Task("API: all of `pages()`", python("for _ in corpus.pages(): pass"))
    yield Task("API: `classify` 1,000 pages at once", python(f"corpus.classify(html=[{page}] * 1000)"))
    yield Task("API: `classify` 100 times", python(f"for _ in range(100): corpus.classify(html={page})"))
    yield Task("API: `ModelFile.classify`", python(f"ModelFile('model.bin').classify(html={page})"), save)


def writing_tasks(bench: Bench) -> Iterator[Task]:
    """In such an order that one which is stopped does not hinder the next. The API's methods share their code."""
    server, shiwake = bench.material.server, bench.shiwake
    yield Task("`label`", shiwake("label"))
    yield Task("`train`", shiwake("train"))
    yield Task("`recrawl --all`, all answered with 304", shiwake("recrawl", "--all"))
    in_full = shiwake("recrawl", "--all")
    yield Task("`recrawl --all`, the same bodies", in_full, prepare=lambda: setattr(server, "validates", False))
    server.validates = True
    yield Task("`model load`", shiwake("model", "load", "model.bin"), _save(bench))
    yield Task("`rebuild`", shiwake("rebuild"))


def _crawl(bench: Bench, store: str) -> Task:
    words = "crawl", "directory", "-a", f"url={bench.material.server.url()}", *NO_DELAY, *NO_BROWSER
    return Task("`crawl`", bench.shiwake(*words, store=store))


def _save(bench: Bench) -> Task:
    return Task("`model save`", bench.shiwake("model", "save", "model.bin"), is_needed=True)


def _or_exit(result: Result) -> Result:
    if result.usage.status != 0:
        sys.exit(f"{result.name} failed: {result.note}")
    return result
