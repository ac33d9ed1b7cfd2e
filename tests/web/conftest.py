import json
import os
import random
import shutil
import subprocess
import threading

import pytest
from werkzeug.serving import make_server

from crawler.operations.labelling import train_and_label
from crawler.web.app import create_app
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store
from tests.support.shiwake import COMMAND, ROOT

TOPICS = {
    ("Food", "Baking"): "bread flour yeast oven dough crust butter pastry knead loaf sugar bakery",
    ("Science", "Astronomy"): "telescope planet galaxy orbit comet nebula eclipse lunar meteor stellar quasar cosmos",
    ("趣味", "鉄道"): "鉄道 列車 線路 車両 駅舎 切符 特急 運転 時刻 改札 終点 路線",
}


def _rows():
    chance = random.Random(1)
    for topic, (path, words) in enumerate(TOPICS.items()):
        for site in range(8):
            for name in ("", "more.html"):
                title, text = (" ".join(chance.choices(words.split(), k=length)) for length in (2, 80))
                html = f'<title>{title}</title><p>{text}</p><img src="/photo{name[:4]}.jpg" alt="{title}">'
                row = {"url": f"http://site{topic}{site}.example/{name}", "html": html}
                yield row if name else {**row, "labels": [path]}


@pytest.fixture(scope="session")
def trained_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "pages.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in _rows()))
    env = {name: value for name, value in os.environ.items() if not name.startswith("SHIWAKE_")}
    subprocess.run([COMMAND, "import", "pages.jsonl"], cwd=folder, env=env | {"PYTHONPATH": str(ROOT)}, check=True)
    with open_store(str(folder / "shiwake.db")) as store:
        train_and_label(store, options_for(store, {}))
    return folder / "shiwake.db"


@pytest.fixture
def trained(trained_original, tmp_path):
    """The location of a test's own store: 3 categories of 8 sites, each with a listed page and one that inherits."""
    return str(shutil.copy(trained_original, tmp_path / "shiwake.db"))


@pytest.fixture
def app(trained):
    with open_store(trained) as store:
        return create_app(trained, options_for(store, {}))


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def server(app):
    """The running app's URL, without a final slash."""
    running = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{running.server_port}"
    running.shutdown()


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, which other tests would meet."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()
