"""Fetching robots.txt, tdmrep.json and RSL licences, and what each kind of answer means."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from scrapy.http import Response

from crawler.fetching.failures import NoAnswer, OutOfBounds
from crawler.fetching.redirects import REDIRECTS, follow_redirects, redirect_target
from crawler.politeness.mining_rules import Reservations, RobotsSignals
from crawler.politeness.robots import Rules, robots_text
from crawler.politeness.robots_groups import records
from crawler.politeness.rules_files import Answer, Meta, RulesFiles
from pipelines.net.rsl import Licence
from pipelines.net.rules_paths import ROBOTS, TDMREP
from pipelines.net.urls import split, url_key

T = TypeVar("T")
_MOST_REDIRECTS = 5
_GONE = (404, 410)


class Robots(NamedTuple):
    rules: Rules
    signals: RobotsSignals


class RobotsFiles(RulesFiles[Robots]):
    name, is_about_mining = "robots.txt", False
    on_renewed: Callable[[str], None]

    def parse(self, text: str) -> Robots:
        return Robots(Rules(text), RobotsSignals(text))

    def renewed(self, url: str) -> None:
        self.on_renewed(split(url).host)

    async def fetch(self, url: str, meta: Meta) -> Answer:
        try:
            response, way = await follow_redirects(url, lambda hop: self.ask(hop, url, meta), _MOST_REDIRECTS)
        except OutOfBounds as error:
            raise NoAnswer(f"its robots.txt: {error}") from error
        if response is None or _leads_on(response):
            return Answer("", [url])
        urls, text = [own for each in way for own in _as_own_file(each, ROBOTS)], robots_text(response.body)
        return Answer(text if any(records(text)) else _lack(response), urls)


class _MiningFiles(RulesFiles[T]):
    """Unlike robots.txt, these need robots.txt's leave."""

    robots_allow: Callable[[str, Meta], Awaitable[bool]]

    async def follow(self, url: str, meta: Meta, is_worth: Callable[[str], bool]) -> tuple[Response | None, list[str]]:
        """The last reply, None where a request is not allowed, and the addresses on the way."""

        async def get(hop: str) -> Response | None:
            try:
                return await self.ask(hop, url, meta) if await self.robots_allow(hop, meta) else None
            except OutOfBounds:
                return None

        response, way = await follow_redirects(url, get, _MOST_REDIRECTS, is_worth)
        return response, [url] if response is None or _leads_on(response) else way


class ReservationFiles(_MiningFiles[Reservations]):
    name, is_guessed = "tdmrep.json", True

    def parse(self, text: str) -> Reservations:
        return Reservations(text)

    async def fetch(self, url: str, meta: Meta) -> Answer:
        # Many sites send every unknown address to their front page; only a move of the file itself is followed.
        response, way = await self.follow(url, meta, _may_be_tdmrep)
        if response is None:
            return Answer(None, [url])
        urls, text = [own for each in way for own in _as_own_file(each, TDMREP)], rules_text(response.body)
        return Answer(text if "tdm-reservation" in text and Reservations(text) else _lack(response), urls)


class LicenceFiles(_MiningFiles[Licence]):
    """A site that names a licence has terms, so one that cannot be read is an outage and never an absence."""

    name = "RSL licence"

    def parse(self, text: str) -> Licence:
        return Licence(text)

    async def fetch(self, url: str, meta: Meta) -> Answer:
        response, _ = await self.follow(url, meta, lambda _: True)
        if response is None:
            raise NoAnswer(f"its RSL licence may not be fetched: {url}")
        if not Licence(text := rules_text(response.body)).is_valid:
            raise NoAnswer(f"its RSL licence answered {response.status} with no licence: {url}")
        return Answer(text, [url])


def _leads_on(response: Response) -> bool:
    return response.status in REDIRECTS and bool(redirect_target(response))


def _lack(response: Response) -> str | None:
    """For a reply with no rules in it. A refusal to show the file does not say that there is none."""
    return None if response.status >= 400 and response.status not in _GONE else ""


def _as_own_file(url: str, path: str) -> list[str]:
    return [split(url_key(url)).origin + path] if url == split(url).origin + path else []


def _may_be_tdmrep(url: str) -> bool:
    path = split(url).path.lower()
    return path.endswith(".json") or "tdm" in path


def rules_text(body: bytes) -> str:
    return body.decode("utf-16" if body.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
