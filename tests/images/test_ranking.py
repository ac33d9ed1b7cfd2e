import json
import random

import pytest

from classifiers.errors import ShiwakeError
from pipelines.images.gallery import render_gallery
from pipelines.images.ranking import RankedImage, rank_images
from pipelines.remembered import options_for
from pipelines.search.index import SearchIndex
from tests.support.shiwake import Shiwake

CAT = "forest prey hunt fur claw jungle river cub spotted predator habitat swim"
CAR = "engine wheel dealer sedan brake fuel gearbox tyre leather price garage motor"
FOOD = "flour butter oven sugar bake dough yeast salt bread recipe cream whisk"
TEMPLE = "寺院 仏像 庭園 本堂 参拝 僧侶 仏教 境内 紅葉 国宝 山門 宗派"
MIXED = "forest prey hunt engine wheel"
CROWD = "Isaac Newton, Charles Darwin, Marie Curie, Albert Einstein, Michael Faraday, Louis Pasteur, James Watt"


def prose(words, seed, length=60):
    return " ".join(random.Random(seed).choices(words.split(), k=length))


def corpus():
    pages = {f"food{n}.test/": prose(FOOD, n) for n in range(6)}
    pages |= {f"dealer{n}.test/": f"sedan {prose(CAR, n)}" for n in range(6)}
    pages |= {
        f"zoo.test/{n}": f"{'jaguar ' * 5}{prose(CAT, n)}<img src=cat{n}.jpg><img src=head.jpg>" for n in range(4)
    }
    pages |= {f"tera{n}.test/": f"{'京都、' * 4}{prose(TEMPLE, n)}<img src=tera.jpg>" for n in range(3)}
    pages["pan.test/"] = f"京都 {prose(FOOD, 30)}<img src=pan.jpg>"
    pages["cars.test/"] = f"jaguar {prose(CAR, 9)}<img src=car.jpg><img src=dot.gif width=1><img src=/icons/a.png>"
    pages["alts.test/"] = f"jaguar {prose(CAR, 10)}<img src=a.jpg alt='spotted cub'><img src=b.jpg alt='sedan wheel'>"
    pages["crowd.test/"] = f"jaguar {prose(MIXED, 11)} {CROWD}<img src=crowd.jpg>"
    pages["alone.test/"] = f"jaguar {prose(MIXED, 12)} {CROWD.lower()}<img src=alone.jpg>"
    pages["blog.test/"] = (
        f"<p>2006-01-02<p>jaguar <img src=zoo.jpg>{prose(CAT, 13)}<p>2006-01-03<p><img src=loaf.jpg>{prose(FOOD, 14)}"
    )
    return "".join(json.dumps({"url": f"http://{url}", "html": html}) + "\n" for url, html in pages.items())


def fill(shiwake):
    (shiwake.folder / "pages.jsonl").write_text(corpus())
    shiwake.run("import", "pages.jsonl")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    fill(shiwake := Shiwake(tmp_path_factory.mktemp("images")))
    with shiwake.store() as store:
        yield SearchIndex(store, options_for(store, {}))


def scores(index, keyword="jaguar", **options):
    return {each.image.split("/")[-1]: each.score for each in rank_images(index, keyword, **options).images}


def test_pages_on_the_subject_come_first(index):
    found = scores(index)
    assert found["cat0.jpg"] > 0.5 > found["car.jpg"]
    assert list(found.values()) == sorted(found.values(), reverse=True)
    found = scores(index, "京都")
    assert found["tera.jpg"] > 0.5 > found["pan.jpg"]


def test_decoration_is_dropped(index):
    assert not {"head.jpg", "dot.gif", "a.png"} & scores(index).keys()


def test_alt_text_entries_and_crowds_tell(index):
    found, without_alt = scores(index), scores(index, alt_weight=0)
    assert found["a.jpg"] > found["b.jpg"]
    assert without_alt["a.jpg"] == without_alt["b.jpg"]
    assert found["zoo.jpg"] > 0.5 > found["loaf.jpg"]
    assert found["alone.jpg"] > found["crowd.jpg"]


def test_rivals_and_examples_steer(index):
    assert scores(index, against=["sedan"])["car.jpg"] < scores(index)["car.jpg"]
    cars, cats = (list(index.pages(index.matching([word])).values()) for word in ("gearbox", "claw"))
    found = scores(index, relevant=cars, irrelevant=cats)
    assert found["car.jpg"] > 0.5 > found["cat0.jpg"]


def test_the_work_is_bounded(index):
    ranking = rank_images(index, "jaguar", max_pages=4)
    assert (ranking.hits, ranking.pages_read) == (9, 4)


@pytest.mark.parametrize(("keyword", "answer"), [("zebra", "no page"), ("newton", "too few"), ("a OR b", "no OR")])
def test_hopeless_keywords(index, keyword, answer):
    with pytest.raises(ShiwakeError, match=answer):
        rank_images(index, keyword)


def test_the_gallery_escapes_and_links_only_the_web():
    html = render_gallery(
        "<i>",
        [
            RankedImage('http://a.test/"x', "javascript:go()", "<script>", 1, True),
            RankedImage("data:x", "", "", 0, False),
        ],
    )
    assert not any(text in html for text in ("<i>", "<script>", "javascript:", "data:x", '/"x'))
    assert all(text in html for text in ("default-src 'none'", "no-referrer", "http://a.test/&#34;x"))


def test_the_command_fetches_pages_and_no_image(shiwake, on_each_store, web):
    fill(shiwake)
    cat = f"<p>jaguar jaguar {prose(CAT, 20)}<img src=1.jpg alt=cub>"
    site = web.site("wild", {"/cat": cat, "/no": f'<meta name="robots" content="noindex">{cat}'})
    rows = [("http://cars.test/car.jpg", "http://cars.test/"), ("oops", "oops")]
    rows += [(site.url("/1.jpg"), site.url("/cat")), (site.url("/2.jpg"), site.url("/no"))]
    (shiwake.folder / "r.csv").write_text("image,page\n" + "\n".join(map(",".join, rows)))
    arguments = ("images", "jaguar", "--from", "r.csv", "--json", "--html", "g.html")
    settings = {"DOWNLOAD_DELAY": 0, "SHIWAKE_CONTACT": "https://example.org/bot"}
    assert len(shiwake.run(*arguments, **settings).stdout.splitlines()) == 1
    assert not site.hits

    done = shiwake.run(*arguments, SHIWAKE_IMPORT_REACH="loopback", **settings)
    first, last = map(json.loads, done.stdout.splitlines())
    assert first.pop("score") > 0.5
    assert first == {"image": site.url("/1.jpg"), "page": site.url("/cat"), "alt": "cub", "relevant": True}
    assert (last["image"], last["relevant"]) == ("http://cars.test/car.jpg", False)
    assert "line 3" in done.stderr
    assert "opted out" in done.stderr
    assert not any(hit.path.endswith(".jpg") for hit in site.hits)
    assert site.url("/1.jpg") in (shiwake.folder / "g.html").read_text()
