"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from pipelines.db.tables import UrlRecord
from pipelines.net.urls import url_key
from pipelines.stores.opening import open_store
from tests.support.forking import run_forked

ROOT = Path(__file__).parents[2]
COMMAND = str(Path(sys.executable).with_name("shiwake"))
_SECONDS = 180


class Shiwake:
    def __init__(self, folder):
        self.folder = folder
        self.location = str(folder / "shiwake.db")
        unwanted = ("SHIWAKE_", "SCRAPY_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(unwanted) and "proxy" not in k.lower()}
        self.env["PYTHONPATH"] = str(folder)
        self.env["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # Scrapy's cookie middleware would download the list.
        self.started = []
        self.forks = True
        """Whether `run` saves the time of starting Python. `start` never does."""

    def use(self, location):
        self.location = self.env["SHIWAKE_STORE"] = location

    def start(self, *arguments, popen=None, program=None, **settings):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            _command(program, arguments, settings), cwd=self.folder, env=self.env, text=True, **pipes | (popen or {})
        )
        self.started.append(process)
        return process

    def run(self, *arguments, code=0, program=None, **settings):
        return _checked(self.attempt(*arguments, program=program, **settings), code)

    def attempt(self, *arguments, program=None, **settings):
        # Only a Python that starts afresh runs sitecustomize.
        if self.forks and not (self.folder / "sitecustomize.py").exists():
            return run_forked(_command(program, arguments, settings), self.folder, self.env, _SECONDS)
        return _ended(self.start(*arguments, program=program, **settings))

    def start_crawl(self, directory=None, *arguments, **settings):
        return self.start(*_crawl_of(directory), *arguments, **{"DOWNLOAD_DELAY": 0, **settings})

    def crawl(self, directory=None, *arguments, code=0, **settings):
        return self.run(*_crawl_of(directory), *arguments, code=code, **{"DOWNLOAD_DELAY": 0, **settings})

    def refuses(self, *arguments, **settings):
        """The one line of a refusal."""
        lines = self.run(*arguments, code=1, **settings).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]

    def export(self, *arguments):
        rows = [json.loads(line) for line in self.run("export", "-", *arguments).stdout.splitlines()]
        pages = {row["url"]: row for row in rows}
        assert len(pages) == len(rows)
        return pages

    def store(self):
        return open_store(self.location)

    def entry(self, url):
        with self.store() as store:
            return store.one(UrlRecord, url_key(url))

    def close(self):
        for process in self.started:
            if process.returncode is None:
                process.kill()
                process.communicate()


def _command(program, arguments, settings):
    options = [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]
    return [program or COMMAND, *map(str, arguments), *options]


def _crawl_of(directory):
    url = [] if directory is None else ["-a", f"url={directory if isinstance(directory, str) else directory.url()}"]
    return "crawl", "directory", *url


def finish(process, code=0):
    return _checked(_ended(process), code)


def _ended(process):
    out, errors = process.communicate(timeout=_SECONDS)
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def _checked(result, code):
    assert result.returncode == code, result.stderr
    assert code or "Traceback" not in result.stderr, result.stderr
    return result


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def are_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))
