"""Reading the lists of sites that were asked for or are due, at the start of a run."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.components.context import CrawlContext
from crawler.freshness.history import last_run
from crawler.freshness.schedule import after_visit, soon
from crawler.operations.list_files import ListFiles
from crawler.reporting import counted, live, say
from crawler.reports.summary import first_few
from crawler.taxonomy.site_lists import NewReading
from pipelines.clock import now
from pipelines.db.contract import StoreError
from pipelines.db.site_lists import asked_of, forget_list, name_of
from pipelines.db.tables import SiteList
from pipelines.formats.incoming import Problem
from pipelines.formats.site_lists.records import Entry, Heading
from pipelines.formats.site_lists.xml_lists import FEED

_FAULTS_SHOWN = 20


def read_lists(settings: Settings, context: CrawlContext) -> list[str]:
    """Returns the failures. A list that the user has just named must give an address; any other stays as it was."""
    store, failures = context.store, []
    for source in store.find(SiteList, {}, ("key",)):
        if not (source.is_asked_for or source.is_queued):
            continue
        if source.location == "-":
            # If this run is killed, the next must not wait for input.
            store.write([replace(source, is_asked_for=False)])
        asked = asked_of(source).read(store) if source.is_asked_for else None
        tried = replace(source, choices=asked[0], under=asked[1]) if asked else source
        try:
            if gaps := _ListReader(context, tried).read(ListFiles(settings, context, tried).records()):
                failures.append(f"{name_of(source)} was read only in part: {gaps[0]}")
        except StoreError:
            raise
        except ShiwakeError as error:
            if source.generation:
                store.write([replace(source, due=soon(context.options), is_asked_for=False, is_queued=False)])
            else:
                forget_list(store, source)
            if source.is_asked_for:
                raise
            if source.is_remote or Path(source.location).exists():
                failures.append(f"{error}; its entries stay")
            else:
                forget = f"shiwake crawl urls -a forget={shlex.quote(source.location)}"
                say(f"{source.location} is no longer there; its entries stay until you run `{forget}`.")
    return failures


class _ListReader:
    def __init__(self, context: CrawlContext, source: SiteList) -> None:
        self._context, self._source, self._name = context, source, name_of(source)
        self._reading = NewReading(context.store, context.rules, source, last_run(context.store))
        self._heading, self._faults, self._width = Heading(""), 0, 0
        self._gaps: list[str] = []

    def read(self, records: Iterable[Heading | Entry | Problem]) -> list[str]:
        """Returns why entries may be missing."""
        source, reading = self._source, self._reading
        with live(lambda: f"Reading {self._name}: {reading.entries:,} entries"):
            try:
                reading.add(self._entries(records))
                if not reading.addresses:
                    raise ShiwakeError(
                        f"found no web address in {self._name}" + "".join(f" ({each})" for each in self._gaps[:1])
                    )
            except ShiwakeError:
                reading.abandon()
                raise
            # A feed shows only its latest entries. A file that the user has just named is as they want it.
            may_remove = not self._gaps and self._heading.kind != FEED
            removes = may_remove and reading.is_confirmed(at_once=source.is_asked_for and not source.is_remote)
            reading.conclude(self._heading.kind, removes=removes)
            self._context.store.write([self._scheduled(is_settled=not self._gaps and removes == may_remove)])
            reading.tidy()
        self._report()
        return self._gaps

    def _entries(self, records: Iterable[Heading | Entry | Problem]) -> Iterator[Entry]:
        for record in records:
            if isinstance(record, Heading):
                self._heading = self._heading if self._heading.columns else record
            elif isinstance(record, Problem):
                self._gaps.append(str(record))
                yield Entry(record.where, "", fault=str(record))
            else:
                self._faults += bool(record.fault)
                self._width = max(self._width, len(record.cells))
                if record.fault and self._faults <= _FAULTS_SHOWN:
                    say(f"{record.where}: {record.fault}")
                yield record

    def _scheduled(self, *, is_settled: bool) -> SiteList:
        options, differences, named = self._context.options, self._reading.differences, self._heading.columns
        history, interval = after_visit(
            self._source.history, bool(differences.added or differences.removed), now(), options
        )
        return replace(
            self._reading.source,
            columns=(*named, *(f"column {number + 2}" for number in range(len(named), self._width))),
            history=tuple(history),
            due=now() + interval if is_settled else soon(options),
            is_asked_for=False,
            is_queued=False,
        )

    def _report(self) -> None:
        reading, differences, tally = self._reading, self._reading.differences, self._context.tally
        counts = {"with a fault": self._faults, "new": differences.added, "removed": differences.removed}
        counts["kept from before"] = differences.kept
        parts = [
            counted(reading.addresses, "address", "addresses"),
            *(f"{n:,} {what}" for what, n in counts.items() if n),
        ]
        how = "; ".join(filter(None, (self._heading.kind, self._heading.note)))
        say(f"Read {self._name} ({how}): {', '.join(parts)}.")
        if not self._source.generation:
            tally.listings += reading.addresses
        for line in first_few(self._gaps):
            say(line)
