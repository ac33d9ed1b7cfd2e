"""Reading a store's pages as export records, and writing them to files."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from classifiers.errors import ShiwakeError
from crawler.api.arguments import Categories, FilePath, Words, category_names, words
from crawler.results import ExportResult, PageRecord
from pipelines.options import Options

if TYPE_CHECKING:
    from pipelines.corpus.selection import Selection
    from pipelines.db.contract import Store


class Exporting(ABC):
    """The part of `Corpus` that gives pages out."""

    @abstractmethod
    def _open(self) -> AbstractContextManager[tuple["Store", Options]]: ...

    def pages(
        self,
        *,
        category: Categories = (),
        predicted: Categories = (),
        source: Words = (),
        language: Words = (),
        min_score: float | None = None,
        split: Words = (),
        split_ratio: str | Sequence[float] = (80, 10, 10),
        include_all: bool = False,
        quality: bool = False,
        license: bool = False,
        main_text: bool = True,
        markdown: bool = False,
        vectors: bool = False,
        mask: bool = False,
    ) -> Iterator[PageRecord]:
        """Iterate over the stored pages in order of URL, with one batch in memory at a time.

        A page must pass every filter. A filter takes one value, or a list of which any may match.

        Args:
            category: Only pages labelled in or below this category: `"Arts/Music"` or `("Arts", "Music")`.
            predicted: Only pages predicted in or below this category.
            source: Only this label source: `reviewed`, `listed`, `inherited` or `none`.
            language: Only this language, such as `ja` or `en`.
            min_score: Only pages with a prediction of at least this score, from 0 to 1.
            split: Only this split: `train`, `validation` or `test`.
            split_ratio: The shares of sites in those three splits.
            include_all: Add the empty, junk and duplicate pages.
            quality: Only pages that are long enough, not repetitive, not mostly links and clearly in one language.
            license: Only pages that name an open licence.
            main_text: Give the main text. If false, give all visible text.
            markdown: Give the main text as Markdown.
            vectors: Add each page's terms, counts and weights as `vector`.
            mask: Replace e-mail addresses, phone numbers and public IP addresses.

        Returns:
            Dictionaries with the fields that `shiwake export` writes.

        Raises:
            ShiwakeError: A filter is invalid, or names a category that the tree lacks.
        """
        from crawler.operations.exporting import checked_form
        from pipelines.exporting.export import Export

        form = checked_form(main_text=main_text, markdown=markdown, vectors=vectors, mask=mask)
        filters = category, predicted, source, language, min_score, split, split_ratio, include_all, quality, license
        selection = self._select(*filters)

        def records() -> Iterator[Any]:
            with self._open() as (store, options):
                yield from Export(store, options, selection, form).records()

        return records()

    def export(
        self,
        path: FilePath,
        *,
        format: str | None = None,
        by_site: bool = False,
        dataset: bool = False,
        shard_size: int | None = None,
        since: int | str | datetime | None = None,
        category: Categories = (),
        predicted: Categories = (),
        source: Words = (),
        language: Words = (),
        min_score: float | None = None,
        split: Words = (),
        split_ratio: str | Sequence[float] = (80, 10, 10),
        include_all: bool = False,
        quality: bool = False,
        license: bool = False,
        main_text: bool | None = None,
        markdown: bool = False,
        vectors: bool = False,
        mask: bool | None = None,
    ) -> ExportResult:
        """Write pages to a file or a data set folder, which is replaced whole or not at all.

        The arguments from `category` on are those of `pages`, but a data set is masked unless `mask` is false.

        Args:
            path: The file, whose ending chooses the format and any compression. `-` is standard output.
            format: `jsonl`, `parquet`, `csv`, `tsv`, `xlsx`, `fasttext` or `warc`, for a data set or a name that
                does not say. Add `.gz`, `.xz` or `.zst` to compress.
            by_site: Write a row for each site instead. It takes no other argument but `format` and `mask`.
            dataset: Make `path` a folder of shards, with a manifest and a data card.
            shard_size: Pages in each shard of a data set. By default 50,000.
            since: Write only what has changed after this run or time, such as an earlier result's `as_of`, with a
                tombstone for each page that is gone. A time without a zone is in UTC.

        Returns:
            How many pages were written, and how many were left out for each reason.

        Raises:
            ShiwakeError: The arguments are invalid or do not go together, or `path` cannot be written.
        """
        from crawler.operations.exporting import checked_form, checked_target, write_by_site, write_export

        name = os.fspath(path)
        if by_site:
            filtered = any((category, predicted, source, language, split, include_all, quality, license))
            if filtered or dataset or markdown or vectors or {shard_size, min_score, main_text, since} != {None}:
                raise ShiwakeError("--by-site writes a row for every input, and takes only --format and --mask")
            with self._open() as (store, options):
                return write_by_site(store, options, name, format, mask=bool(mask))
        mask = dataset if mask is None else mask
        form = checked_form(main_text=main_text is not False, markdown=markdown, vectors=vectors, mask=mask)
        target = checked_target(
            name,
            format,
            form,
            dataset=dataset,
            shard_size=shard_size,
            main_text=bool(main_text),
            is_delta=since is not None,
        )
        filters = category, predicted, source, language, min_score, split, split_ratio, include_all, quality, license
        selection = self._select(*filters)
        with self._open() as (store, options):
            return write_export(store, options, selection, form, target, None if since is None else str(since))

    def _select(
        self,
        category: Categories,
        predicted: Categories,
        source: Words,
        language: Words,
        min_score: float | None,
        split: Words,
        split_ratio: str | Sequence[float],
        include_all: bool,
        quality: bool,
        license: bool,
    ) -> "Selection":
        from crawler.operations.exporting import checked_selection

        with self._open() as (store, _):
            return checked_selection(
                store,
                categories=category_names(category),
                predicted=category_names(predicted),
                sources=words(source),
                languages=words(language),
                min_score=min_score,
                splits=words(split),
                split_ratio=split_ratio if isinstance(split_ratio, str) else ",".join(map(str, split_ratio)),
                everything=include_all,
                quality=quality,
                open_license=license,
            )
