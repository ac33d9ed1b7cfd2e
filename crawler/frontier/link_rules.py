"""Which links are worth following (Katayama, section 4.1)."""

import re
from collections.abc import Collection

import ada_url

from crawler.frontier.exclusions import Exclusions
from crawler.frontier.link_policy import load_link_policy
from crawler.frontier.traps import refuse_shape
from pipelines.net.sites import is_within, registered_domain, site_of, user_folder
from pipelines.net.urls import split
from pipelines.options import Options
from pipelines.text.content import Content, Link

OVER_BUDGET = "its listing's pages are used up (SHIWAKE_PAGES_PER_LISTING)"
TOO_DEEP = "deeper than SHIWAKE_DEPTH"
_BARE_CHARACTERS = 200


class LinkRules:
    """Each method gives the reason to refuse, or an empty string."""

    def __init__(self, options: Options, directory_origins: Collection[str]) -> None:
        self.options = options
        self.directory_origins = set(directory_origins)
        self.policy = load_link_policy(options.link_policy)
        self.exclusions = Exclusions(options)
        self._extensions = {extension.lower().lstrip("*.") for extension in options.binary_extensions}
        self._badge_hosts = _domains(options.badge_hosts)
        self._allowed = _domains(options.allowed_domains)

    def refuse_address(self, url: str) -> str:
        origin, host, path, _ = split(url)
        _, dot, extension = path.rpartition("/")[2].partition(";")[0].rpartition(".")
        if dot and extension.lower() in self._extensions:
            return f"a .{extension.lower()} file (SHIWAKE_BINARY_EXTENSIONS)"
        # A listing may go through a redirector, and is then judged where it lands.
        if self._allowed and origin not in self.directory_origins and not _among(host, self._allowed):
            return "outside SHIWAKE_ALLOWED_DOMAINS"
        return refuse_shape(url)

    def refuse_link(self, page_url: str, link: Link) -> str:
        if link.nofollow:
            return "the link, or its page, says nofollow"
        # An embedded video or share button is a badge too.
        is_picture = link.image_only or link.kind == "frame"
        if is_picture and _among(split(link.url).host, self._badge_hosts) and not _same_domain(page_url, link.url):
            return "a badge, plug-in or share link (SHIWAKE_BADGE_HOSTS)"
        return (
            self._refuse_step(page_url, link.url)
            or self.refuse_address(link.url)
            or self.policy.refuse(page_url, link)
            or ""
        )

    def refuse_redirect(self, source: str, target: str) -> str:
        """Providers send a closed account's visitors to their own front page; a move keeps the user's name."""
        name = user_folder(source).rpartition("/")[2].lstrip("~")
        return "" if name and name in re.split("[/.]", target) else self._refuse_step(source, target)

    def forward(self, page_url: str, content: Content) -> str:
        """Not a refusal: the key of the other site's page that this one only refreshes to or frames, if any."""
        is_bare = len(content.links) == 1 and len(content.text) < _BARE_CHARACTERS
        for link in content.links:
            if link.kind == "anchor" or (link.kind == "frame" and not is_bare):
                continue
            if site_of(link.url) != site_of(page_url) and not self.refuse_link(page_url, link):
                return link.key
        return ""

    def _refuse_step(self, source: str, target: str) -> str:
        if (origin := split(target).origin) in self.directory_origins and split(source).origin != origin:
            return "leads back to the directory"
        climbs = self.options.stay_in_user_folder and user_folder(source) and not user_folder(target)
        if climbs and _same_domain(source, target):
            return "climbs out of a user's folder (SHIWAKE_STAY_IN_USER_FOLDER)"
        return ""


def _same_domain(one: str, other: str) -> bool:
    return registered_domain(split(one).host) == registered_domain(split(other).host)


def _domains(names: Collection[str]) -> list[str]:
    bare = (name.rpartition("://")[2].strip("*./").lower() for name in names)
    return [ada_url.idna_to_ascii(name).decode() for name in bare]


def _among(host: str, domains: Collection[str]) -> bool:
    return any(is_within(host, domain) for domain in domains)
