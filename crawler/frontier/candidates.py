"""Build a candidate record for each way of finding a URL. `FrontierUpdate` compares it with the stored one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace as replace_field
from typing import Final

import msgspec
from msgspec.structs import replace

from crawler.directory.reading import Place
from crawler.frontier.exclusions import LISTING_CAP
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.priorities import CHOSEN, LISTED, category_priority, page_priority
from crawler.frontier.refusals import code_of
from crawler.frontier.traps import refuse_shape
from pipelines.db.tables import UNKNOWN_DEPTH, Code, ListEntry, Listing, Outcome, UrlRecord, Via
from pipelines.net.sites import registered_domain, site_of
from pipelines.net.urls import split, url_key
from pipelines.text.content import Link

FOLLOWED: Final = ("anchor", "frame", "refresh")
_UNVISITED = {
    field.name: field.default
    for field in msgspec.structs.fields(UrlRecord)
    if field.name
    in (
        "outcome",
        "reason",
        "status",
        "code",
        "target",
        "attempts",
        "due",
        "interval",
        "history",
        "revisit",
        "fingerprint",
        "etag",
        "last_modified",
        "topic_changed",
    )
}


def position_of(record: UrlRecord) -> Place:
    return msgspec.json.decode(record.category_position, type=Place)


def with_position(record: UrlRecord, place: Place) -> UrlRecord:
    return replace(record, category_position=msgspec.json.encode(place).decode())


def for_category(url: str, place: Place, directory: str, via: Via, found_on: str = "") -> UrlRecord:
    key = url_key(url)
    record = UrlRecord(
        key, url, split(key).origin, via, directory, found_on, listing=directory, priority=category_priority(place)
    )
    return with_position(record, place)


def for_listing(listing: Listing, rules: LinkRules) -> UrlRecord:
    key, cap = url_key(listing.url), rules.options.max_listings
    record = UrlRecord(
        key,
        listing.url,
        split(key).origin,
        "listing",
        listing.directory,
        listing.found_on,
        listing=key,
        priority=LISTED,
    )
    refusal = LISTING_CAP if 0 < cap <= listing.position else rules.refuse_address(listing.url)
    return judged(record, rules.exclusions.refuse_path(listing.path) or refusal)


def for_entry(entry: ListEntry, rules: LinkRules) -> UrlRecord:
    key, source = entry.start, entry.reading.rsplit(":", 2)[0]
    record = UrlRecord(
        key, entry.url, split(key).origin, "listing", source, listing=key, priority=LISTED, is_guess=entry.is_bare
    )
    # SHIWAKE_MAX_LISTINGS needs the position, which only its Listing has.
    is_capped = entry.path and rules.options.max_listings
    refusal = LISTING_CAP if is_capped else rules.refuse_address(entry.url)
    return judged(record, rules.exclusions.refuse_path(entry.path) or refusal)


def for_links(page: UrlRecord, links: Iterable[Link], rules: LinkRules) -> Iterator[UrlRecord]:
    site = site_of(page.url)
    for link in () if page.is_focused else links:
        depth = page.depth + (link.kind == "anchor")
        if depth > rules.options.depth:
            continue
        # A listed address often only forwards to the site's real home.
        own = page.own and (site_of(link.url) == site or (link.key == page.target and depth == 0))
        boost = float(rules.policy.priority(link, depth))
        record = UrlRecord(
            link.key,
            link.url,
            split(link.key).origin,
            link.kind,
            page.directory,
            page.key,
            depth=depth,
            listing=page.listing,
            own=own,
            priority=page_priority(depth, own, boost),
            boost=boost,
        )
        yield judged(record, rules.refuse_link(page.url, link))


def for_chosen_link(page: UrlRecord, link: Link) -> UrlRecord:
    """For a focused crawl: at any depth, and on no listing's budget."""
    depth = min(page.depth + (link.kind == "anchor"), UNKNOWN_DEPTH)
    record = UrlRecord(link.key, link.url, split(link.key).origin, link.kind, page.directory, page.key, depth=depth)
    return replace(record, own=False, priority=CHOSEN, is_focused=True)


def may_choose(known: UrlRecord) -> bool:
    """Whether it is a link that has had no visit. Listings and category pages are left to their directory."""
    is_link = known.via in FOLLOWED and not known.category_position
    return is_link and known.outcome in (Outcome.SKIPPED, Outcome.WAITING, Outcome.QUEUED)


def withdrawn(chosen: UrlRecord) -> UrlRecord:
    """A chosen link that the focused crawl will not wait for."""
    record = replace(chosen, priority=page_priority(chosen.depth, chosen.own, chosen.boost))
    return judged(record, "a focused crawl chose it, and went on without it" if chosen.is_focused else "")


def for_redirect(source: UrlRecord, url: str, rules: LinkRules) -> UrlRecord:
    """The candidate for a redirect's target, which inherits the source's depth, listing and category."""
    key = url_key(url)
    record = replace(
        source, key=key, url=url, origin=split(key).origin, via="redirect", found_on=source.key, hops=source.hops + 1
    )
    record = replace(record, **_UNVISITED, is_guess=source.code == Code.NEXT_GUESS)
    if not source.category_position:
        own = source.own and (source.depth == 0 or site_of(url) == site_of(source.url))
        priority = CHOSEN if source.priority == CHOSEN else page_priority(record.depth, own, record.boost)
        return judged(replace(record, own=own, priority=priority), rules.refuse_address(url))
    place = position_of(source)
    if is_start_page(source):
        return with_position(record, replace_field(place, start_url=url))
    stays = registered_domain(split(url).host) == registered_domain(split(source.url).host)
    return judged(record, refuse_shape(url) if stays else "a category link that leaves the directory")


def is_start_page(record: UrlRecord) -> bool:
    return bool(record.category_position) and (place := position_of(record)) == Place(place.start_url)


def judged(record: UrlRecord, refusal: str) -> UrlRecord:
    return replace(record, outcome=Outcome.SKIPPED, reason=str(refusal), code=code_of(refusal)) if refusal else record
