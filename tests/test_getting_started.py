"""What the README tells a new user to type."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path

import pytest
from scrapy.settings import Settings

from crawler.commands import serve
from crawler.demo.store import DEMO_URL
from pipelines.db.contract import MissingStore
from pipelines.stores.opening import open_store
from tests.support.sample import sample_directory
from tests.support.shiwake import ROOT


def test_the_demo_touches_no_real_store_and_its_advice_works(shiwake):
    shiwake.env["SHIWAKE_STORE"] = "real.db"
    shown = shiwake.run("demo").stdout
    assert sorted(path.name for path in shiwake.folder.iterdir()) == ["demo.db", "demo.jsonl"]
    rows = [json.loads(line) for line in (shiwake.folder / "demo.jsonl").read_text().splitlines()]
    assert len(rows) > 100 and {row["language"] for row in rows} == {"ja", "en"}
    assert {len(row["labels"][0]) for row in rows} == {3}
    assert all(row["headline"] and row["author"] and row["published"] for row in rows)
    assert not any(re.search("cookie|members|会員|©", row["text"], re.I) for row in rows)
    assert sum(guess["path"] == row["labels"][0] for row in rows for guess in row["predicted"][:1]) > 0.9 * len(rows)
    assert shiwake.run(*shlex.split(re.search("shiwake (export .*)", shown)[1])).stdout
    assert shown.endswith("shiwake serve -s SHIWAKE_STORE=demo.db\n")


@pytest.mark.parametrize(
    ("demos", "others", "named", "served"),
    [
        (["demo.db"], [], None, "demo.db"),
        (["demo.db"], ["shiwake.db"], None, "shiwake.db"),
        (["demo.db"], ["real.db"], "real.db", "real.db"),
        (["demo.db"], [], "shiwake.db", None),
        ([], ["demo.db"], None, None),
    ],
)
def test_serve_finds_the_demos_store_and_hides_no_other(tmp_path, monkeypatch, demos, others, named, served):
    monkeypatch.chdir(tmp_path)
    for name in (*demos, *others):
        with open_store(name, create=True) as store:
            store.write([DEMO_URL.row("http://demo.localhost/")] if name in demos else [])
    locations, command = [], serve.Command()
    monkeypatch.setattr("crawler.web.serving.serve", lambda location, *_: locations.append(Path(location).name))
    command.settings = Settings({"SHIWAKE_STORE": named} if named else {}, "cmdline")
    command.add_arguments(parser := ArgumentParser())
    with nullcontext() if served else pytest.raises(MissingStore):
        command.execute(parser.parse_args([]))
    assert locations == ([served] if served else [])


def test_the_demo_will_not_replace_a_crawl(web, shiwake):
    shiwake.use("demo.db")
    shiwake.crawl(sample_directory(web, 1))
    assert "another folder" in shiwake.refuses("demo")
    assert len(shiwake.export()) == 8


def test_the_readme_command_for_mongodb_and_janome(web, shiwake, mongo_url):
    text = (ROOT / "README.md").read_text().replace("\\\n", "")
    (command,) = re.findall(r"scrapy (crawl .*janome.*)", text)
    command = re.sub(r"https://\S+", sample_directory(web, 2).url(), command)
    command = re.sub(r"mongodb://\S+", mongo_url, command)
    scrapy = Path(sys.executable).with_name("scrapy")
    subprocess.run([scrapy, *shlex.split(command), "-s", "DOWNLOAD_DELAY=0"], cwd=ROOT, env=shiwake.env, check=True)
    shiwake.use(mongo_url)
    assert any("溶岩" in row["vector"]["terms"] for row in shiwake.export("--vectors").values())


def test_progress_on_a_terminal_is_one_live_line(web, shiwake):
    reader, writer = pty.openpty()
    shiwake.env |= {"TERM": "xterm", "COLUMNS": "120"}
    crawl = shiwake.start_crawl(sample_directory(web, 1), popen={"stderr": writer}, DOWNLOAD_DELAY=0.1)
    os.close(writer)
    shown = b""
    while b"Labelled" not in shown:
        shown += os.read(reader, 4096)
    assert crawl.wait() == 0
    os.close(reader)
    assert re.search(rb"\x1b\[2K.*pages/s \| \d+ in the queue \| \d+ hosts", shown)


def test_help_lists_the_commands(shiwake):
    assert {"crawl", "demo", "export", "preview"} <= set(shiwake.run("--help").stdout.split())
