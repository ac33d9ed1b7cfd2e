"""From Japanese pages, written in sentences without spaces, to ranked images."""

import json
import random

import pytest

from crawler.api import Corpus
from pipelines.images.ranking import rank_images
from pipelines.remembered import options_for
from pipelines.search.index import SearchIndex
from pipelines.stores.opening import open_store

ANIMAL = (
    "サバンナの草原で群れを作って暮らします。",
    "長い首を伸ばして高い木の葉を食べます。",
    "動物園の飼育員が毎朝餌を与えます。",
    "赤ちゃんは生まれてすぐに立ち上がります。",
    "体の模様は一頭ごとに違います。",
    "野生の草食動物で、天敵はライオンです。",
)
BEER = (
    "工場で麦芽とホップから醸造します。",
    "新商品の缶ビールを来月発売します。",
    "居酒屋で冷えた生ビールを注文しました。",
    "飲料の売上は前年を上回りました。",
    "苦味を抑えた味わいが人気です。",
    "酒税の改正で価格が変わります。",
)
RAIL = (
    "特急列車が終点の駅に着きました。",
    "改札で切符を見せてください。",
    "新型車両の運転が始まります。",
    "線路の工事で時刻が変わります。",
)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    chance, folder = random.Random(0), tmp_path_factory.mktemp("japanese")

    def prose(sentences, subject="", mentions=0):
        return "".join(subject * (n < mentions) + each for n, each in enumerate(chance.choices(sentences, k=9)))

    pages = {f"zoo{n}.test/": f"{prose(ANIMAL, 'キリンは', 5)}<img src=写真{n}.jpg>" for n in range(6)}
    pages |= {f"beer{n}.test/": f"{prose(BEER, 'ｷﾘﾝの', 1)}<img src=缶{n}.jpg>" for n in range(3)}
    pages |= {f"pub{n}.test/": prose(BEER) for n in range(5)}
    pages |= {f"rail{n}.test/": f"{prose(RAIL)}<img src=train.jpg>" for n in range(5)}
    lines = (
        json.dumps({"url": f"http://{url}", "html": f"<title>{url}</title><p>{html}"}) for url, html in pages.items()
    )
    (folder / "pages.jsonl").write_text("\n".join(lines))
    with Corpus(folder / "shiwake.db") as corpus:
        corpus.import_files(folder / "pages.jsonl")
    with open_store(str(folder / "shiwake.db")) as store:
        yield SearchIndex(store, options_for(store, {}))


def verdicts(ranking):
    return [(each.page.removeprefix("http://")[:3], each.relevant) for each in ranking.images]


def test_the_main_sense_of_a_word_comes_first_in_either_width(index):
    ranking = rank_images(index, "キリン")
    assert verdicts(ranking) == [("zoo", True)] * 6 + [("bee", False)] * 3
    assert "http://zoo0.test/%E5%86%99%E7%9C%9F0.jpg" in {each.image for each in ranking.images}
    assert rank_images(index, "ｷﾘﾝ") == ranking


def test_examples_choose_the_other_sense(index):
    examples = list(index.pages(["http://beer0.test/", "http://beer1.test/"]).values())
    ranking = rank_images(index, "キリン", relevant=examples)
    assert verdicts(ranking)[:2] == [("bee", True)] * 2 and ("zoo", True) not in verdicts(ranking)
