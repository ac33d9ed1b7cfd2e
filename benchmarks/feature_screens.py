"""The screens and the JSON API of `shiwake serve`, for features.py.

A row's seconds run until the answer is complete and current. Its note has the time to the first answer with content,
which may say that it is out of date, and that of asking again.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from feature_commands import Bench, Result, search_index
from feature_corpus import Material
from running import last_output, started, watched

_OUTDATED, _ORDERING = b"refreshes by itself", b"Putting the pages in order"
_opener = build_opener(ProxyHandler({}))


class Screen(NamedTuple):
    name: str
    path: str
    query: dict[str, str] | None = None
    posted: dict[str, str] | None = None
    needs_index: bool = False


def screens(material: Material) -> Iterator[Screen]:
    yield Screen("overview", "/")
    yield Screen("browse", "/browse")
    yield Screen("browse, the last page", "/browse", {"page": str(material.pages)})
    yield Screen("a category", "/browse", {"category": material.category[0]})
    yield Screen("a page", "/page", {"url": material.url})
    yield Screen("runs", "/runs")
    yield Screen("a run's changes", "/runs/1")
    yield Screen("review", "/review")
    yield Screen("evaluation, before one is run", "/evaluation")
    for kind, word in material.words.items():
        yield Screen(f"search, {kind}", "/browse", {"q": word})
        yield Screen(f"unusual, {kind}", "/unusual", {"q": word}, needs_index=True)
        yield Screen(f"images, {kind}", "/images", {"q": word}, needs_index=True)
    for path in ("/version", "/api/status", "/api/categories", "/api/runs", "/api/changes", "/api/sites", "/api/pages"):
        yield Screen(f"`{path}`", path)
    yield Screen("`/api/pages`, a search", "/api/pages", {"q": material.words["a common word"]})
    yield Screen("`/api/page`", "/api/page", {"url": material.url})
    yield Screen("`/api/classify`", "/api/classify", posted={"text": " ".join(material.words.values())})


def time_screens(bench: Bench, is_wanted: Callable[[str], bool], limit: float) -> Iterator[Result]:
    waiting = [screen for screen in screens(bench.material) if is_wanted(f"web: {screen.name}")]
    if any(screen.needs_index for screen in waiting):
        yield from bench.results_of(search_index(bench), limit)
    while waiting:
        with _serving(bench) as (process, address):
            while waiting:
                yield (result := _time(waiting.pop(0), process, address, limit))
                if result.usage.status is None:
                    break  # A new server, since this one is still at work.


@contextmanager
def _serving(bench: Bench) -> Iterator[tuple[psutil.Process, str]]:
    folder = bench.material.folder
    with started(folder, bench.shiwake("serve", "--port", "0")) as server:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+(?=\D)", last_output(folder))):
            if server.poll() is not None:
                sys.exit(last_output(folder))
            time.sleep(0.05)
        yield psutil.Process(server.pid), address[0]


def _time(screen: Screen, server: psutil.Process, address: str, limit: float) -> Result:
    body = json.dumps(screen.posted).encode() if screen.posted else None
    url = f"{address}{screen.path}?{urlencode(screen.query or {})}"
    request = Request(url, body, {"Content-Type": "application/json"} if body else {})
    notes, before = list[str](), sum(server.cpu_times()[:4])
    with watched(server.pid) as usage:
        try:
            while (left := usage.started + limit - time.monotonic()) > 0:
                has_content, is_current = _ask(request, left)
                if has_content and is_current:
                    usage.status = 0
                    break
                if has_content and not notes:
                    notes.append(f"first answer {time.monotonic() - usage.started:.2f} s")
                time.sleep(0.2)
        except HTTPError as error:
            usage.status, notes = error.code, [str(error)]
        except TimeoutError:
            pass
    usage.cpu_seconds = sum(server.cpu_times()[:4]) - before
    if usage.status == 0:
        start = time.monotonic()
        _ask(request, None)
        notes.append(f"again {time.monotonic() - start:.2f} s")
    return Result(f"web: {screen.name}", usage, ", ".join(notes))


def _ask(request: Request, most_seconds: float | None) -> tuple[bool, bool]:
    """Whether the answer has content, and whether that is current."""
    with _opener.open(request, timeout=most_seconds) as answer:
        body = answer.read()
        return answer.status == 200 and _ORDERING not in body, _OUTDATED not in body
