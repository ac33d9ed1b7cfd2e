"""Tree files in every layout, and what is wrong with bad ones."""

import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from classifiers.tree import lineage
from pipelines.formats.trees.reading import read_tree

TREE = [("Arts",), ("Arts", "AC/DC"), ("Arts", "AC/DC", "Live"), ("Arts", "Film"), ("食",), ("食", "麺, 米")]
LAYOUTS = {
    "arrows.txt": "# Version 1\n1 - Arts > AC/DC > Live\n2 - Arts > Film\n3 - 食 > 麺, 米\n",
    "released.txt": 'Category\n["Arts", "AC/DC", "Live"]\n Arts/Film,\n\n"食/麺, 米"\n',
    "outline.md": "- Arts\n  - AC/DC\n    - Live\n  - Film\n- 食\n\u3000・麺, 米\n",
    "headings.md": "# Our categories\n\nA draft.\n\n## Arts\n### AC/DC\n1. Live\n### **Film**\n## 食 ##\n* 麺, 米\n",
    "lists.md": "# Arts\n- AC/DC\n\t- Live\n## Film\n\n# 食\n- 麺, 米\n",
    "titled.md": "# Category tree\n- Arts\n  - AC/DC\n    - Live\n  - Film\n- 食\n  - 麺, 米\n",
    "bullets.txt": "Arts\n====\n- AC/DC\n  - Live\n- Film\n食\n・麺, 米\n",
    "comments.txt": "# ours\nArts\n  AC/DC\n    Live\n  Film\n# to eat\n食\n  麺, 米\n",
    "hashes.tsv": "# of sites\tpath\n#1\tArts > AC/DC > Live\n# 2\tArts > Film\n# a note\n3\t食 > 麺, 米\n",
    "slips.txt": "Arts > AC/DC\nARTS > ac/dc > Live\nArts. > Film\n食 > 麺, 米\n",
    "tabs.txt": "Arts\r\tAC/DC\r\t\tLive\r\tFilm\r食\r\t麺, 米\r",
    "merged.csv": "一覧\n\n大分類;中分類;小分類\nArts;AC/DC;Live\n;Film;\n食;麺, 米;\n",
    "bare.csv": 'Arts,AC/DC,Live\nArts,Film\n食,"麺, 米"\n',
    "ranks.tsv": "Category\tSubcategory\tSub-subcategory\nArts\tAC/DC\tLive\nArts\tFilm\n食\t麺, 米\n",
    "ids.tsv": "ID\t親ID\t名称\n3\t2.0\tLive\n1\t0\tArts\n2\t1\tAC/DC\n4\t1\tFilm\n5\t5\t食\n6\t5\t麺, 米\n",
    "pairs.tsv": "parent\tname\nArts\tAC/DC\nAC/DC\tLive\nArts\tFilm\n食\t麺, 米\n",
    "codes.tsv": "Our Code\tOur Title\nA\tArts\n01\tAC/DC\n011\tLive\n02\tFilm\nB\t食\n03\t麺, 米\n",
    "levels.tsv": "Tier\tCategory\nTier 1\tArts\nTier 2\tAC/DC\nTier 3\tLive\nTier 2\tFilm\n"
    "Tier 1\t食\nTier 2\t麺, 米\n",
    "both.tsv": "Ids\t\t\tTiers\t\t\tExtra\nUnique ID\tParent\tName\tTier 1\tTier 2\tTier 3\n1\t\tArts\tArts\n"
    "2\t1\tAC/DC\tArts\n3\t1\tLive\tArts\tAC/DC\tLive\tx\n4\t1\tFilm\tArts\tFilm\n6\t9\t麺, 米\t食\t麺, 米\n",
}


def read(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_tree(str(folder / name))


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_layout_gives_the_same_tree(tmp_path, name, encoding):
    assert [row.path for row in read(tmp_path, name, LAYOUTS[name], encoding)] == TREE


def test_optional_columns(tmp_path):
    text = '#,大分類（英語）,大分類,中分類,英語名,説明,キーワード\n1,Food,食,ﾗｰﾒﾝ,Ramen,"麺と\nスープ",醤油、味噌;塩\n'
    food, ramen = read(tmp_path, "tree.csv", text, "cp932")
    assert (food.other_names, food.description) == (("Food",), "")
    assert (ramen.path, ramen.other_names, ramen.description) == (("食", "ラーメン"), ("Ramen",), "麺と スープ")
    assert ramen.keywords == ("醤油", "味噌", "塩")


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), str(tmp_path / "tree.xlsx")
    outline = book.active
    for number, node in enumerate(TREE, 1):
        outline.cell(number, 2, node[-1]).alignment = openpyxl.styles.Alignment(indent=len(node) - 1)
    book.save(path)
    assert [row.path for row in read_tree(path)] == TREE

    table = book.create_sheet("Ids")
    for row in (["Our tree"], [], ["id", "parent", "name", "keywords"], [1, None, "Arts", "jazz\nrock"], [2, 1, 1984]):
        table.append(row)
    book.save(path)
    assert [(row.path, row.keywords) for row in read_tree(path)] == [
        (("Arts",), ("jazz", "rock")),
        (("Arts", "1984"), ()),
    ]
    table.append([3, 9, "Film"])
    book.save(path)
    with pytest.raises(ShiwakeError, match="line 6: no row has the id"):
        read_tree(path)
    with pytest.raises(ShiwakeError, match="not a sound xlsx"):
        read(tmp_path, "cut.xlsx", "PK\x03\x04")


def test_serial_ids_and_words_like_headings_make_no_hierarchy(tmp_path):
    numbered = "id,name\n" + "".join(f"{number},Topic number {number}\n" for number in range(1, 120))
    assert {len(row.path) for row in read(tmp_path, "flat.csv", numbered)} == {1}
    assert len(read(tmp_path, "flat.txt", "Arts\nIndustry\nTitle\nFood, Drink\n")) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Industry\n  Steel\nFood\n",
        "Industry\n\tSteel\nFood\n",
        "Industry,\n,Steel\nFood,\n",
        "- Industry\n  - Steel\n- Food\n",
        "Industry\n- Steel\nFood\n",
        "Food\n\nIndustry\n  Steel\n",
        "# Industry\n## Steel\n# Food\n",
        "Category\nIndustry\n  Steel\nFood\n",
    ],
)
def test_a_category_may_be_named_like_a_heading(tmp_path, text):
    assert {row.path for row in read(tmp_path, "tree.csv", text)} == {("Industry",), ("Industry", "Steel"), ("Food",)}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# Food\n- Tea\n- Bread\n", "line 1: the heading 'Food' could be a category or a title"),
        ("- Tea\n# Science\n- Stars\n", "line 2: the heading 'Science' could be a category or a comment"),
        ("# Food\nTea\n# Science\nStars\n", "line 2: cannot tell whether 'Tea' is a category below 'Food'"),
        ("id,parent,name\n1,2,A\n2,3,B\n3,2,C\n", "line 3: 'B' is its own ancestor: B > C > B"),
        ("id,parent,name\n1,,A\n2,7,B\n", "line 3: no row has the id or name '7'"),
        ("id,parent,name\n1,,A\n1,,B\n", "line 3: the id 1 is already that of 'A'"),
        ("parent,name\n,A\n,B\nA,Other\nB,Other\nOther,C\n", "line 6: the parent 'Other' could be"),
        ("id,parent,name\n1,,\n", "line 2: the category has no name"),
        ("tier 1,tier 2,tier 3\nA,B,C\nD,,E\n", "line 3: tier 2 is empty"),
        ("A\n    B\n  C\n", "line 3: 'C' lines up with no category"),
        ("Arts/Music,Bands\nArts/Film,Cinema\n", "line 1: cannot tell what the columns hold"),
        ("path,description\nArts,Music, film\n", "line 2: more cells than headings"),
        ('path,description\nArts,"Music\nFood,Tea\nSports,Judo\n', "line 2: a quotation mark is not closed"),
        ("A\n" + "B/" * 21, "line 2: the category is more than 20 levels"),
        ("id,parent,name\n" + "".join(f"{n + 1},{n},N\n" for n in range(5000)), "line 22: .* more than 20 levels"),
        ("".join(f"{n}/a/b/c/d/e/f/g/h/i\n" for n in range(5001)), "line 5001: .* more than 50,000 categories"),
        ("A" * 301, "line 1: a name must have 1 to 300"),
        ("A\n\x00\x01", "line 2: this is not readable text"),
        ('{"name": "Arts"}', "is not a list or a table"),
        ("tier 1,tier 2\n", "names no category"),
        ("", "names no category"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_fault_names_its_line(tmp_path, text, complaint):
    with pytest.raises(ShiwakeError, match=complaint):
        read(tmp_path, "tree.csv", text)


NAMES = st.from_regex(r"[a-c食](?:[/,;'\" &]?[xy麺]){0,2}", fullmatch=True)
TREES = st.lists(st.lists(NAMES, min_size=1, max_size=4).map(tuple), min_size=1, max_size=8).map(
    lambda paths: sorted({node for path in paths for node in lineage(path)})
)


def as_csv(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@given(TREES, st.sampled_from(",;\t"), st.randoms(use_true_random=False))
def test_any_tree_comes_back_from_any_layout(tmp_path_factory, tree, delimiter, chance):
    ids = {path: number for number, path in enumerate(tree, 1)}
    by_parent = chance.sample([(ids[path], ids.get(path[:-1], ""), path[-1]) for path in tree], len(tree))
    tiers = [f"Tier {number}" for number in range(1, 5)]
    for text in (
        "".join(json.dumps(path) + "\n" for path in tree),
        as_csv([("id", "parent", "name"), *by_parent], delimiter),
        as_csv([tiers, *tree], delimiter),
        as_csv([tiers, *([""] * (len(path) - 1) + [path[-1]] for path in tree)], delimiter),
        as_csv([("level", "name"), *((len(path), path[-1]) for path in tree)], delimiter),
    ):
        assert sorted(row.path for row in read(tmp_path_factory.getbasetemp(), "any.txt", text)) == tree


@given(
    st.lists(st.sampled_from([*'\n\n,\t /">#-a1', "id", "parent", "name", "tier 1", "tier 2", "level", "path", '["']))
)
def test_any_text_is_a_tree_or_is_refused(tmp_path_factory, pieces):
    try:
        paths = [row.path for row in read(tmp_path_factory.getbasetemp(), "any.csv", "".join(pieces))]
    except ShiwakeError:
        return
    assert all(all(path) and set(lineage(path)) <= set(paths[: n + 1]) for n, path in enumerate(paths))
