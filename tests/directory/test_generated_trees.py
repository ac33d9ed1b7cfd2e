"""Any tree, in any mixture of address scheme, list style and paging, is read back whole."""

from html import escape
from itertools import count
from random import Random
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from tests.directory.walking import walk

NAMES = [
    "Arts",
    "News",
    "Home",
    "Go",
    "Search",
    "R & D",
    "C++",
    "1990s",
    "Links",
    "音楽",
    "広告",
    "伝説（昔話）",
]
ADDRESSES = {
    "folders": lambda path, _: "/dir/" + "".join(quote(name.replace(" ", "_")) + "/" for name in path),
    "files": lambda path, _: "/dir/" + "".join(f"n{NAMES.index(name)}x/" for name in path) + "index.html",
    "query": lambda _, number: f"/dir.php?cat={number}",
    "numbered": lambda _, number: f"/category/{number}-things.html",
}
STYLES = {
    "list": ("<ul>{}</ul>", '<li><a href="{}">{}</a> - {}'),
    "terms": ("<dl>{}</dl>", '<dt><a href="{}">{}</a><dd>{}'),
    "table": ("<table>{}</table>", '<tr><td><a href="{}">{}</a><td>{}'),
    "cards": ("<div>{}</div>", '<div><h3><a href="{}">{}</a></h3><p>{}</p></div>'),
    "lines": ("<p>{}</p>", '・<a href="{}">{}</a><br>{}<br>'),
}
trees = st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4).map(tuple), min_size=1, max_size=6)


def publish(nodes, scheme, style, rng):
    """Returns pages by address, each category's address, and the (path, URL) of each listing."""
    url = {node: ADDRESSES[scheme](node, 100 + number) for number, node in enumerate(nodes)}
    pages, filed, sites = {}, [], count()

    def link(node, suffix=""):
        return f'<a href="{url[node]}">{escape(node[-1]) if node else "Top"}{suffix}</a>'

    for node in nodes:
        trail = " &gt; ".join([*(link(node[:n]) for n in range(len(node))), escape(node[-1]) if node else ""])
        children = "".join(f"<li>{link(child)}" for child in nodes if child and child[:-1] == node)
        symlink = f"<li>{link(rng.choice(nodes), '@')}"
        see_also = f"<h3>See also</h3><ul><li>{link(rng.choice(nodes))}</ul>"
        last = rng.randint(1, 2)
        for page in range(1, last + 1):
            listed = [f"http://site{next(sites)}.example/" for _ in range(rng.randint(0, 3))]
            filed += [(node, site) for site in listed]
            whole, item = STYLES[style]
            items = "".join(item.format(site, f"Site {site[11:-9]}", "Worth a look.") for site in listed)
            second = url[node] + ("&" if "?" in url[node] else "?") + "page=2"
            pages[url[node] if page == 1 else second] = (
                f"<title>Guide</title><p>{trail}</p><ul>{children}{symlink}</ul>{see_also}{whole.format(items)}"
                + (f'<p><a href="{second}">次へ</a></p>' if page < last else "")
                + '<footer><a href="/about.html">About</a> <a href="http://host.example/">Host</a></footer>'
            )
    return pages, url, filed


@given(trees, st.sampled_from(list(ADDRESSES)), st.sampled_from(list(STYLES)), st.integers(0, 999), st.booleans())
def test_the_tree_below_any_start_is_read_back_whole(leaves, scheme, style, seed, from_the_top):
    rng = Random(seed)
    nodes = sorted({leaf[:n] for leaf in leaves for n in range(len(leaf) + 1)})
    pages, url, filed = publish(nodes, scheme, style, rng)
    start = () if from_the_top else rng.choice(nodes)

    found = walk(pages, "http://dir.test" + url[start])

    depth = len(start)
    assert found.categories == {"/".join(node[depth:]) for node in nodes if node[:depth] == start}
    assert sorted(found.filed) == sorted(("/".join(n[depth:]), site) for n, site in filed if n[:depth] == start)
    assert {description for _, description in found.listings.values()} <= {"Worth a look."}
    assert found.missing == []
