import pytest

from pipelines.junk.detection import junk_reason
from tests.junk.samples import FIRST, SECOND


@pytest.mark.parametrize(("reason", "title", "text"), FIRST, ids=range(len(FIRST)))
def test_notices_are_junk_and_mentions_of_them_are_not(reason, title, text):
    assert junk_reason(title, text) == reason


def test_recall_on_pages_that_the_rules_were_not_written_for():
    found = [(reason, junk_reason(title, text)) for reason, title, text in SECOND]
    assert all(given in (reason, "") for reason, given in found)
    assert sum(bool(given) for _, given in found) >= 19


def test_a_sites_own_name_is_no_notice():
    page = "Coming Soon | Films", "Trailers and release dates."
    assert junk_reason(*page, "https://www.coming-soon.example/") == ""
    assert junk_reason(*page, "https://films.example/") == "under construction"
