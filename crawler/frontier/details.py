"""A details page is read once, and its listing is filed in every category that links to it."""

from dataclasses import replace

from crawler.directory.reading import MOST_CATEGORIES, Reading, details_reading
from crawler.frontier.candidates import position_of, with_position
from pipelines.net.sites import registered_domain
from pipelines.net.urls import split
from pipelines.stores.tables import Outcome, UrlRecord


def merged(kept: UrlRecord, other: UrlRecord) -> UrlRecord:
    """`kept`, which now also knows of the categories that led to `other`."""
    place, rival = position_of(kept), position_of(other)
    if not (place.teaser and rival.teaser and kept.directory == other.directory):
        return kept
    # One that has failed may yet be read in a later run.
    if kept.outcome == Outcome.READ and not place.listed:
        return kept
    paths = dict.fromkeys([place.teaser.section, *place.also_in, rival.teaser.section, *rival.also_in])
    return with_position(kept, replace(place, also_in=tuple(paths)[1:MOST_CATEGORIES]))


def sent_to_site(record: UrlRecord, url: str) -> Reading | None:
    """An entry's link that redirects out of the directory leads to the listed site, as a details page would."""
    place = position_of(record)
    leaves = registered_domain(split(url).host) != registered_domain(split(record.url).host)
    is_entry = place.teaser and (place.details_only or place.teaser.description)
    return details_reading(place, url) if leaves and is_entry else None


def having_read(record: UrlRecord, reading: Reading) -> UrlRecord:
    if not reading.is_details_page:
        return record
    return with_position(record, replace(position_of(record), listed=reading.listings[0]))


def further_listings(record: UrlRecord) -> Reading | None:
    """For a details page that has been read, its listing in the categories besides the first."""
    place = position_of(record)
    if not (place.listed and place.also_in):
        return None
    return Reading(place.start_name, (), listings=tuple(replace(place.listed, section=path) for path in place.also_in))
