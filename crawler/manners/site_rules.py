"""Fetching robots.txt and tdmrep.json, and what each kind of answer means."""

from typing import NamedTuple

from crawler.fetching.failures import BrokenReply, NoAnswer, OutOfBounds
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.frontier.bookkeeper import Bookkeeper
from crawler.manners.addresses import Reach
from crawler.manners.mining_rules import Reservations, RobotsSignals
from crawler.manners.pace import SLOW_DOWN
from crawler.manners.robots import Rules, robots_text
from crawler.manners.rules_files import MOST_REDIRECTS, Download, RulesFiles
from pipelines.stores.contract import Store
from pipelines.urls import split, url_key


class Robots(NamedTuple):
    rules: Rules
    signals: RobotsSignals


class RobotsFiles(RulesFiles[Robots]):
    path = "/robots.txt"

    def parse(self, text: str) -> Robots:
        return Robots(Rules(text), RobotsSignals(text))

    async def fetch(self, origin: str, reach: Reach) -> tuple[str, list[str]]:
        url, origins = origin + self.path, []
        for _ in range(MOST_REDIRECTS + 1):
            if url == split(url).origin + self.path:
                origins.append(split(url_key(url)).origin)
            try:
                response = await self.ask(url, origin, reach)
            except (BrokenReply, OutOfBounds) as error:
                raise NoAnswer(f"its robots.txt: {error}") from error
            if response.status >= 500 or response.status in SLOW_DOWN:
                raise NoAnswer(f"its robots.txt answered {response.status}")
            if response.status not in REDIRECTS or not (target := redirect_target(response)):
                return (robots_text(response.body) if 200 <= response.status < 300 else ""), origins
            url = target
        return "", [origin]


class ReservationFiles(RulesFiles[Reservations]):
    """Unlike robots.txt, this file counts as absent unless it can be read, and needs robots.txt's leave."""

    path = "/.well-known/tdmrep.json"

    def __init__(
        self, store: Store, books: Bookkeeper, download: Download, robots: RobotsFiles, *, alone: bool
    ) -> None:
        super().__init__(store, books, download, alone=alone)
        self._robots = robots

    def parse(self, text: str) -> Reservations:
        return Reservations(text)

    async def fetch(self, origin: str, reach: Reach) -> tuple[str, list[str]]:
        url: str | None = origin + self.path
        origins: list[str] = []
        # Many sites send every unknown address to their front page; only a move of the file itself is followed.
        while url and url.endswith(".json") and len(origins) <= MOST_REDIRECTS:
            here = split(url_key(url)).origin
            origins.append(here if url == split(url).origin + self.path else origin)
            try:
                if not (await self._robots.of(here, reach)).rules.allows(url):
                    break
                response = await self.ask(url, origin, reach)
                if response.status >= 500:
                    response = await self.ask(url, origin, reach)
            except (BrokenReply, NoAnswer, OutOfBounds) as error:
                if here == origin and isinstance(error, NoAnswer):
                    raise
                break
            if response.status == 200 and b"tdm-reservation" in response.body:
                return response.body.decode("utf-8-sig", "replace"), origins
            if response.status not in REDIRECTS:
                return "", origins
            url = redirect_target(response)
        return "", [origin]
