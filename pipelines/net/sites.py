"""Which site a page belongs to: its registered domain, or one user's folder on a shared host."""

import ipaddress
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pipelines.net.urls import split

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Hosts that give each user a subdomain, and that the Public Suffix List does not name.
_SUBDOMAIN_HOSTS = (
    "blog.fc2.com", "web.fc2.com", "fc2.com", "cocolog-nifty.com", "seesaa.net", "exblog.jp", "jugem.jp",
    "livedoor.blog", "blog.jp", "jimdo.com", "jimdofree.com", "wordpress.com", "tumblr.com", "tripod.com",
    "livejournal.com", "weebly.com", "substack.com", "sourceforge.net",
)  # fmt: skip

# Hosts on which the first folder is the user's name.
_FOLDER_HOSTS = frozenset({
    "ameblo.jp", "blog.goo.ne.jp", "blog.livedoor.jp", "blogs.yahoo.co.jp", "d.hatena.ne.jp", "geocities.jp",
    "note.com", "plaza.rakuten.co.jp", "qiita.com", "zenn.dev", "facebook.com", "github.com", "gitlab.com",
    "instagram.com", "medium.com", "members.aol.com", "members.tripod.com", "twitter.com", "x.com",
})  # fmt: skip
# Hosts on which it takes two folders to reach the user.
_TWO_FOLDER_HOSTS = frozenset({"angelfire.com", "geocities.co.jp", "sites.google.com"})

_USER_FOLDER = re.compile(r"/~[^/]+|/(?:home|usr|users?|people)/[^/]+(?=/)")
_FIRST_FOLDER = re.compile(r"/[^/]+")
_TWO_FOLDERS = re.compile(r"/[^/]+/[^/]+")


def site_of(url: str) -> str:
    """For example `example.co.jp` or `provider.ne.jp/~taro`."""
    return registered_domain(split(url).host) + user_folder(url)


def site_groups(pages: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From pairs of a site and a mark of a page's text: one name for all the sites that mirror each other."""
    leader: dict[str, str] = {}
    first_with: dict[str, str] = {}

    def head(site: str) -> str:
        while leader.setdefault(site, site) != site:
            leader[site] = leader[leader[site]]
            site = leader[site]
        return site

    for site, mark in pages:
        if mark:
            first, second = sorted((head(site), head(first_with.setdefault(mark, site))))
            leader[second] = first
    return {site: head(site) for site in leader}


def user_folder(url: str) -> str:
    """The part of the path that names a user's own folder, such as `/~taro`; empty where there is none."""
    _, host, path, _ = split(url)
    host = host.removeprefix("www.")
    pattern = _FIRST_FOLDER if host in _FOLDER_HOSTS else _TWO_FOLDERS if host in _TWO_FOLDER_HOSTS else _USER_FOLDER
    match = pattern.match(path.replace("%7E", "~").replace("%7e", "~"))
    return match[0] if match else ""


@lru_cache(maxsize=20_000)
def registered_domain(host: str) -> str:
    """The name that somebody registered; an IP address stands for itself."""
    if is_ip_address(host):
        return host
    parts = _suffix_list()(host)
    if parts.suffix:
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])


def is_public_suffix(host: str) -> bool:
    return _suffix_list()(host).suffix == host


def is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def is_within(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or one of its subdomains."""
    return host == domain or host.endswith("." + domain)


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list only: by default the library downloads one.
    return TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True, extra_suffixes=_SUBDOMAIN_HOSTS
    )
