"""A details page is read once, and its listing is filed in every category that links to it."""

from dataclasses import replace

from crawler.directory.reading import MOST_CATEGORIES, Reading, details_reading
from crawler.frontier.candidates import position_of, with_position
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.net.sites import registered_domain
from pipelines.net.urls import split


def merged(kept: UrlRecord, other: UrlRecord) -> UrlRecord:
    """Return `kept` with the categories that led to `other` added to it."""
    position, rival = position_of(kept), position_of(other)
    if not (position.teaser and rival.teaser and kept.directory == other.directory):
        return kept
    # One that has failed may yet be read in a later run.
    if kept.outcome == Outcome.READ and not position.listed:
        return kept
    paths = dict.fromkeys([position.teaser.section, *position.also_in, rival.teaser.section, *rival.also_in])
    return with_position(kept, replace(position, also_in=tuple(paths)[1:MOST_CATEGORIES]))


def sent_to_site(record: UrlRecord, url: str) -> Reading | None:
    """Treat a directory link that redirects to another domain as a details page that lists that address."""
    position = position_of(record)
    leaves = registered_domain(split(url).host) != registered_domain(split(record.url).host)
    is_listing = position.teaser and (position.details_only or position.teaser.description)
    return details_reading(position, url) if leaves and is_listing else None


def having_read(record: UrlRecord, reading: Reading) -> UrlRecord:
    if not reading.is_details_page:
        return record
    return with_position(record, replace(position_of(record), listed=reading.listings[0]))


def further_listings(record: UrlRecord) -> Reading | None:
    """Return a details page's listing for each category besides the first, once the page has been read."""
    position = position_of(record)
    if not (position.listed and position.also_in):
        return None
    return Reading(
        position.start_name, (), listings=tuple(replace(position.listed, section=path) for path in position.also_in)
    )
