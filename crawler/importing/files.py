"""Runs an import: reads each file, stores its pages and listings, and reports progress and problems."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from scrapy.settings import Settings

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.frontier.exclusions import Exclusions
from crawler.importing.captures import Captures
from crawler.importing.datasets import with_shards
from crawler.importing.formats import LISTING_FORMATS, PAGE_READERS, source_of
from crawler.importing.index_letters import with_letters_marked
from crawler.importing.rules import KnownRules
from crawler.importing.sources import Sources
from crawler.importing.summary import ADULT_LISTING, TOMBSTONE, progress_line, summary_lines
from crawler.reporting import counted, live, say
from crawler.results import ImportResult
from crawler.state.lease import leased
from crawler.state.new_rules import apply_new_rules
from crawler.state.side_runs import side_run
from crawler.taxonomy.imported_listings import ListingImport
from pipelines.category_paths import show_path
from pipelines.db.contract import Store, StoreError
from pipelines.db.tables import Listing
from pipelines.differences import forget_differences
from pipelines.formats.incoming import (
    IncomingListing,
    IncomingPage,
    IncomingRedirect,
    Problem,
    Skipped,
    Tombstone,
    open_input,
)
from pipelines.formats.parquet import require_pyarrow
from pipelines.formats.readers.detection import open_detected
from pipelines.formats.readers.listed import Listed
from pipelines.formats.readers.subtree import Placement
from pipelines.formats.readers.warc import Capture, Revisit
from pipelines.importing import PageImport
from pipelines.net.urls import url_key
from pipelines.options import Options
from pipelines.search.upkeep import forget_removed

_PROBLEMS_SHOWN = 100


@dataclass(frozen=True)
class ImportOptions:
    """The arguments of `Corpus.import_files`, parsed."""

    format: str | None = None
    subtree: CategoryPath = ()
    under: CategoryPath | None = None
    exclude: tuple[CategoryPath, ...] = ()
    replace: bool = False
    settings: Settings | None = None
    """Scrapy's, for ITEM_PIPELINES."""
    in_place_of: str | None = None


def check_files(names: Sequence[str], choices: ImportOptions) -> None:
    if choices.format not in (None, *PAGE_READERS, *LISTING_FORMATS):
        known = ", ".join((*PAGE_READERS, *LISTING_FORMATS))
        raise ShiwakeError(f"there is no format {choices.format!r}; there is {known}")
    if not names:
        raise ShiwakeError("there is no file to import")
    if choices.in_place_of and len(names) > 1:
        raise ShiwakeError("--in-place-of is for one file at a time")
    holding_pages = 0
    files = with_shards(names)
    for name in files:
        kind = ""
        if name != "-" and not (path := Path(name).expanduser()).is_fifo() and not path.is_dir():
            with open_input(name), suppress(ShiwakeError), open_detected(name, choices.format) as (kind, _):
                holding_pages += kind in PAGE_READERS
        if (choices.format or kind) == "parquet":
            require_pyarrow()
    if holding_pages == len(files) and (choices.subtree or choices.under or choices.exclude):
        raise ShiwakeError(f"--subtree, --under and --exclude are for files of listings, and {names[0]} holds pages")


def import_files(
    store: Store, options: Options, names: Sequence[str], choices: ImportOptions | None = None
) -> ImportResult:
    job = _Import(store, options, choices or ImportOptions())
    job.run(with_shards(names, verify=True))
    for line in summary_lines(store, job.pages.counts, job.listings.counts, job.passed):
        say(line)
    pages, listings, passed = (dict(+each) for each in (job.pages.counts, job.listings.counts, job.passed))
    return ImportResult(pages, listings, passed, tuple(job.first_problems), job.problems)


def refuse_problems(result: ImportResult) -> None:
    """For a caller whose reporter has shown the problems, and who must end with an error if there were any."""
    if result.problem_count:
        shown = f"the first {_PROBLEMS_SHOWN} are" if result.problem_count > _PROBLEMS_SHOWN else "as"
        raise ShiwakeError(f"{counted(result.problem_count, 'problem')}, {shown} named above; everything else was kept")


class _Import:
    def __init__(self, store: Store, options: Options, choices: ImportOptions) -> None:
        self._store, self._options, self._choices = store, options, choices
        self._had_tree = store.has(Listing, {})
        self._sources = Sources(store)
        self._read_whole: dict[str, bool] = {}
        self._redirects: dict[str, IncomingRedirect] = {}
        self._tombstones: set[str] = set()
        self._held, self._has_lease = ExitStack(), False
        self._captures, self._rules = self._held.enter_context(closing(Captures(store))), KnownRules(store)
        self._exclusions, self._unmet = Exclusions(options), set(choices.exclude)
        self.pages = PageImport(
            store,
            options,
            self._report,
            self._rules.refusals,
            self._rules.linked_opt_out,
            overwrite=choices.replace,
            settings=choices.settings,
        )
        self.listings = ListingImport(store, options, overwrite=choices.replace)
        self.passed: Counter[str] = Counter()
        self.first_problems: list[str] = []
        self.problems, self._has_begun = 0, False

    def run(self, names: Sequence[str]) -> None:
        with self._held, live(lambda: progress_line(self.pages.counts, self.listings.counts, self.passed)):
            self.pages.run(self._pages(names))
            if self._choices.replace:
                self.pages.remove(self._tombstones)
            else:
                self.passed[TOMBSTONE] += len(self._tombstones)
            self.listings.settle_unseen({key for key in self._sources.earlier if self._read_whole.get(key)})
            if self._redirects:
                self._lease()
                self.listings.follow(self._redirects)
        if self._rules.concern_stored_pages:
            with side_run(self._store, "import") as (run, _):
                apply_new_rules(self._store, self._options, run, set(self._rules.unlicensed_in_store()))
        if self._rules.concern_stored_pages or self.pages.counts["opted out"] or self.pages.counts["removed"]:
            forget_removed(self._store, self._options)
            forget_differences(self._store)
        for path in sorted(self._unmet):
            self._report(Problem(f"--exclude {show_path(path)}", "no listing is in such a category"))

    def _pages(self, names: Sequence[str]) -> Iterator[IncomingPage]:
        yield from self._read(names)
        self.passed.update(each.what for each in self._captures.resolve_revisits())
        self._rules.learn(self._captures, self._redirects)
        for page in self._captures.oldest_first():
            if url_key(page.url) in self._rules.files:
                self.passed["file of rules"] += 1
            else:
                yield page

    def _read(self, names: Sequence[str]) -> Iterator[IncomingPage]:
        for name in names:
            try:
                with open_detected(name, self._choices.format) as (kind, file):
                    if kind in LISTING_FORMATS:
                        self._add_listings(kind, file, name)
                        continue
                    for record in PAGE_READERS[kind](file, name):
                        self._has_begun |= not isinstance(record, Skipped)
                        if isinstance(record, IncomingPage):
                            self._tombstones.discard(url_key(record.url))
                            yield record
                        elif isinstance(record, Tombstone):
                            self._tombstones.add(url_key(record.url))
                        elif isinstance(record, Capture | Revisit):
                            self._note(self._captures.add(record))
                        elif isinstance(record, IncomingRedirect):
                            self._redirects[url_key(record.url)] = record
                            self.passed["redirect"] += 1
                        else:
                            self._note(record)
            except ShiwakeError as error:
                is_all = len(names) == 1 and not (self._has_begun or self.listings.counts or self.problems)
                if is_all or isinstance(error, StoreError):
                    raise
                self._report(error)

    def _add_listings(self, kind: str, file: IO[bytes], name: str) -> None:
        choices, form, problems = self._choices, LISTING_FORMATS[kind], self.problems
        source = source_of(name, kind, choices.subtree, choices.under or ())
        if self._had_tree and choices.under is None and not self._sources.knows_name(source):
            raise ShiwakeError(
                f"{self._store.name} already holds a tree; say where {name} hangs with --under PATH"
                " (--under / for the top), or use another store with -s SHIWAKE_STORE=FILE"
            )
        self._lease()
        source = self._sources.identify(source, name, choices.in_place_of, removes=choices.replace)
        placement = Placement(choices.subtree, choices.under or (), form.top_name, choices.exclude)
        before, is_sound = self.listings.counts.total(), self._read_whole.get(source.key, True)
        self._read_whole[source.key] = False
        records = with_letters_marked(form.read(file, name)) if form.is_dump else form.read(file, name)
        # Naming a subtree of the Adult branch is asking for it.
        self.listings.add(source, self._placed(records, placement, name, form.is_dump and not placement.is_narrow))
        self._unmet -= placement.exclusions_met
        if not placement.is_found:
            raise placement.not_found(name)
        if self.listings.counts.total() == before:
            say(f"{name} holds no listings.")
        else:
            self._read_whole[source.key] = is_sound and self.problems == problems

    def _placed(
        self, records: Iterable[Listed], placement: Placement, name: str, has_adult: bool
    ) -> Iterator[IncomingListing]:
        def is_adult(path: CategoryPath) -> bool:
            return has_adult and bool(self._exclusions.refuse_adult(path))

        any_read = False
        try:
            for record in records:
                if not isinstance(record, IncomingListing):
                    paths = record.paths if isinstance(record, Problem) else ()
                    matters = not paths or any(placement.may_take(each) and not is_adult(each) for each in paths)
                    self._note(record if matters else Skipped("bad row elsewhere in the tree"))
                    continue
                is_excluded = placement.excludes(record.path, record.letters)
                if not (path := placement.place(record.path, record.letters)):
                    self.passed["listing elsewhere in the tree"] += 1
                elif is_excluded or self._exclusions.refuse_path(path):
                    self.passed["excluded listing"] += 1
                elif is_adult(record.path):
                    self.passed[ADULT_LISTING] += 1
                else:
                    any_read = True
                    yield replace(record, path=path)
        except (ShiwakeError, EOFError) as error:
            # The rows before a break in the file are still to be written.
            if not any_read:
                raise
            self._report(error if isinstance(error, ShiwakeError) else Problem(name, str(error)))

    def _lease(self) -> None:
        if not self._has_lease:
            self._held.enter_context(leased(self._options.store))
            self._has_lease = True

    def _note(self, record: Skipped | Problem | None) -> None:
        if isinstance(record, Skipped):
            self.passed[record.what] += 1
        elif record:
            self._report(record)

    def _report(self, problem: Problem | ShiwakeError) -> None:
        self.problems += 1
        if self.problems <= _PROBLEMS_SHOWN:
            self.first_problems.append(str(problem))
            say(str(problem))
