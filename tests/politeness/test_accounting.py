import json

import pytest

from tests.support.web import Reply, page, redirect


@pytest.mark.usefixtures("on_each_store")
def test_status_adds_up_and_why_names_the_rule(web, shiwake):
    a = web.site(
        "a", {"/robots.txt": "User-agent: *\nDisallow: /no", "/old": redirect("/"), "/in": page("in", "/no/x")}
    )
    a["/"] = page("home", "/in", "/a.pdf", "/gone")
    down = web.site("down", {"/robots.txt": Reply(status=503, headers={"Retry-After": 999})})
    directory = web.directory({"A": [a.url("/old"), down.url()]})
    shiwake.crawl(directory)

    status = json.loads(shiwake.run("status", "--json").stdout)
    counts = {"queued": 1, "stored": 2, "read": 2, "redirected": 1, "skipped": 1, "disallowed": 1, "failed": 1}
    assert (status["outcomes"], status["urls"], status["listings"]) == (counts, 9, 2)
    assert "it answered 503" in shiwake.run("status").stdout

    story = json.loads(shiwake.run("why", a.url("/no/x#part"), "--json").stdout)
    assert [step["via"] for step in story["found"]] == [
        "start",
        "subcategory",
        "listing",
        "redirect",
        "anchor",
        "anchor",
    ]
    assert (story["outcome"], story["depth"]) == ("disallowed", 2) and story["reason"].endswith("line 2, Disallow: /no")
    assert "Label: A (inherited)" in shiwake.run("why", a.url("/in")).stdout
    assert "has not been seen" in shiwake.refuses("why", a.url("/never"))
