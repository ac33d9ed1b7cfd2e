"""Which links are worth following (Katayama, section 4.1)."""

from collections.abc import Collection

import ada_url

from pipelines.options import Options
from pipelines.sites import is_within, registered_domain, user_folder
from pipelines.text.content import Link
from pipelines.urls import split

LISTING_CAP = "past SHIWAKE_MAX_LISTINGS for its category"
OVER_BUDGET = "its listing's pages are used up (SHIWAKE_PAGES_PER_LISTING)"
TOO_DEEP = "deeper than SHIWAKE_DEPTH"


class LinkRules:
    """Each method gives the reason to refuse, or an empty string."""

    def __init__(self, options: Options, directory_origins: Collection[str]) -> None:
        self.options = options
        self.directory_origins = set(directory_origins)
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
        return ""

    def refuse_link(self, page_url: str, link: Link) -> str:
        source, target = split(page_url), split(link.url)
        same_domain = registered_domain(source.host) == registered_domain(target.host)
        if target.origin in self.directory_origins and source.origin != target.origin:
            return "a link back to the directory"
        # An embedded video or share button is a badge too.
        is_badge = link.image_only or link.kind == "frame"
        if is_badge and not same_domain and _among(target.host, self._badge_hosts):
            return "a badge, plug-in or share link (SHIWAKE_BADGE_HOSTS)"
        if self.options.stay_in_user_folder and same_domain and user_folder(page_url) and not user_folder(link.url):
            return "climbs out of a user's folder (SHIWAKE_STAY_IN_USER_FOLDER)"
        return self.refuse_address(link.url)


def _domains(names: Collection[str]) -> list[str]:
    bare = (name.rpartition("://")[2].strip("*./").lower() for name in names)
    return [ada_url.idna_to_ascii(name).decode() for name in bare]


def _among(host: str, domains: Collection[str]) -> bool:
    return any(is_within(host, domain) for domain in domains)
