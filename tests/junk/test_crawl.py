from tests.junk.samples import PROSE
from tests.support.web import page


def test_a_crawl_sets_junk_and_copies_aside_and_says_why(web, shiwake):
    club = web.site("club", {"/": page(PROSE, title="Walks")})
    mirror = web.site("mirror", {"/": page(f"{PROSE} Mirrored.", title="Walks")})
    parked = web.site("parked", {"/": page("This domain is for sale.")})
    shiwake.crawl(web.directory({"Walking": [club.url(), mirror.url(), parked.url()]}))
    reasons = {url: row["left_out"] for url, row in shiwake.export("--all").items()}
    assert reasons == {club.url(): None, mirror.url(): "near-duplicate", parked.url(): "parked"}
    assert f"near-duplicate\nDuplicate of: {club.url()}" in shiwake.run("why", mirror.url()).stdout
