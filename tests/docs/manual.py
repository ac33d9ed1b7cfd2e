"""Finds the code blocks in the manual and runs them as a reader would.

A page's blocks run in order, in one shell and one folder. The block's opening line says what happens to it:

    ```sh                        Runs in the page's shell, so `cd` and `export` last.
    ```python                    Runs as a script of its own.
    ```toml title="a/b.toml"     Is saved under that name. A Python file is then run too.
    ```text, json, toml, ...     Is only shown.

A block that cannot run has `<!-- not run: REASON -->` on the line before it.

The addresses in `Placeholders` are replaced by servers on loopback. A block that names any other fails without running.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.shiwake import ROOT, Shiwake

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUN, SHOWN = {"sh", "python"}, {"", "text", "json", "toml", "csv", "ini", "js"}

_BLOCK = re.compile(
    r"^(?:<!-- not run: (?P<excuse>.+) -->\n)?(?P<indent> *)```(?P<language>\w*)(?: title=\"(?P<file>.+)\")?\n"
    r"(?P<code>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)
_SHELL = """
set -euo pipefail
# No delay between requests to loopback. 141 is the exit code under `| head`.
shiwake() { command shiwake "$@" -s DOWNLOAD_DELAY=0 || [ $? = 141 ]; }
scrapy() { if [ "$1" = crawl ]; then command scrapy "$@" -s DOWNLOAD_DELAY=0; else command scrapy "$@"; fi; }
# `uv run` is typed in a clone, where scrapy.cfg names the settings.
uv() { [ "$1" = run ]; shift; SCRAPY_SETTINGS_MODULE=crawler.settings "$@"; }
"""


class Block(NamedTuple):
    line: int
    language: str
    code: str
    file: str | None = None
    excuse: str | None = None

    @property
    def runs(self):
        return not self.excuse and (self.language in RUN or self.file is not None)


class Placeholders:
    DIRECTORY = "https://some.directory/"
    """The demo's directory."""
    SITE = "https://example.jp/"
    """One of the sites that it lists."""
    MONGODB = "mongodb://localhost/"
    """A MongoDB server; each page has databases of its own."""


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            text.count("\n", 0, found.start("code")),
            found["language"],
            re.sub(f"(?m)^{found['indent']}", "", found["code"]),
            found["file"],
            found["excuse"],
        )
        for found in _BLOCK.finditer(text)
    ]


def prose_of(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def on_loopback(block, addresses):
    """The block with each placeholder in `addresses` replaced by its server."""
    code = block.code
    for placeholder, address in addresses.items():
        code = code.replace(placeholder, address)
    for host in re.findall(r"\b(?:https?|mongodb)://([^/:\s\"']+)", code):
        assert re.fullmatch(r"127\.0\.0\.1|.+\.localhost", host), f"line {block.line}: {host} is no placeholder"
    return block._replace(code=code)


def run_blocks(blocks, folder):
    """Returns what the blocks printed."""
    script = _SHELL + "".join(f"echo '--- the block at line {each.line}' >&2\n{_as_shell(each)}\n" for each in blocks)
    environment = Shiwake(folder).env
    del environment["PYTHONPATH"]
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    environment |= {"HF_HOME": str(folder / ".huggingface"), "HF_HUB_OFFLINE": "1"}
    environment["SHIWAKE_IMPORT_REACH"] = "loopback"  # Where the placeholders in a list of sites are.
    with subprocess.Popen(
        ["bash", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            printed, errors = shell.communicate(timeout=300)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert shell.returncode == 0 and "Traceback" not in errors, errors + printed[-2000:]
    return printed


def _as_shell(block):
    if block.language == "sh" and not block.file:
        return block.code
    path = Path(block.file or f"example_{block.line}.py")
    name = shlex.quote(str(path))
    saving = f"mkdir -p {shlex.quote(str(path.parent))}; printf %s {shlex.quote(block.code)} > {name}"
    if block.language != "python":
        return saving
    return f"{saving}; python {name}"
