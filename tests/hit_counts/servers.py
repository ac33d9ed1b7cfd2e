"""A real MediaWiki and a real OpenSearch of the tests' own, on loopback."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.mongod import free_port
from tests.support.shiwake import wait_until


def call(port, method, path, body=""):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path, body.encode(), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


@contextmanager
def serving(command, port, ready_path, folder, **how):
    def is_ready():
        assert process.poll() is None, log.read_text()[-3000:]
        try:
            return call(port, "GET", ready_path)[0] == 200
        except OSError:
            return False

    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **how)
    try:
        wait_until(is_ready, 180)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def mediawiki(folder, pages):
    """Gives the API's URL. The wiki is Japanese, since only then does its own search split Japanese text."""
    php, home = shutil.which("php"), Path(os.environ.get("MEDIAWIKI_HOME", "/usr/share/mediawiki"))
    if not php or not (home / "api.php").exists():
        pytest.skip(f"needs MediaWiki in {home} (or MEDIAWIKI_HOME) and php on PATH")
    port, settings = free_port(), folder / "LocalSettings.php"
    env = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments):
        command = [php, home / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr

    places = [f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}", "--scriptpath="]
    maintain("install.php", *places, "--dbtype=sqlite", "--lang=ja", "--pass=only-for-these-tests", "Test", "Admin")
    settings.write_text(settings.read_text() + "\n$wgPingback = false;\n$wgJobRunRate = 0;\n")
    files = [folder / f"Page{number}.txt" for number in range(len(pages))]
    for file, text in zip(files, pages, strict=True):
        # MediaWiki counts a page as an article only if it has a link.
        file.write_text(f"{text} [[Elsewhere]]", encoding="utf-8")
    maintain("importTextFiles.php", *files)
    maintain("rebuildtextindex.php")
    maintain("refreshLinks.php")
    maintain("initSiteStats.php", "--update")
    with serving(
        [php, "-S", f"127.0.0.1:{port}", "-t", home], port, "/api.php?action=query&format=json", folder, env=env
    ):
        yield f"http://127.0.0.1:{port}/api.php"


@contextmanager
def opensearch(indexes):
    """Gives the server's URL."""
    if not (program := shutil.which("opensearch")):
        pytest.skip("needs OpenSearch: there is no opensearch on PATH")
    home, port = Path(program).resolve().parent.parent, free_port()
    # It must not run as root, and no other user can enter pytest's own folders.
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A home of its own leaves out the plugins and optional modules, some of which can contact other hosts.
        for part in ("bin", "config"):
            shutil.copytree(home / part, folder / part)
        for part in ("lib", "agent"):
            (folder / part).symlink_to(home / part)
        shutil.copytree(home / "modules/transport-netty4", folder / "modules/transport-netty4")
        for part in ("plugins", "logs", "tmp"):
            (folder / part).mkdir()
        (folder / "config/opensearch.yml").write_text(
            f"discovery.type: single-node\nnetwork.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: {free_port()}\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        if user:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, user["user"], user["group"], follow_symlinks=False)
        env = os.environ | {
            "OPENSEARCH_JAVA_OPTS": "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1",
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder / "tmp"),
        }
        with serving([folder / "bin/opensearch"], port, "/_cluster/health", folder, env=env, cwd=folder, **user):
            for index, documents in indexes.items():
                lines = "".join(f'{{"index":{{}}}}\n{json.dumps(each)}\n' for each in documents)
                status, body = call(port, "POST", f"/{index}/_bulk?refresh=true", lines)
                assert status == 200 and not json.loads(body)["errors"], body[:500]
            yield f"http://127.0.0.1:{port}"
