import re

from hypothesis import given
from hypothesis import strategies as st

from classifiers.documents import Document, Terms
from classifiers.fragments import LEAD_MARK, PATH_MARK, lead_fragments, lead_of

# Saved models know fragments by their spelling.
FRAGMENT = re.compile(r"(?=([ -\u052f]{4}|[^ -\u052f].))")
TEXTS = st.text(st.sampled_from("ab \0é\u052f\u0531寺駅𠮷\ud800") | st.characters(), max_size=20)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_a_lead_is_cut_into_runs_of_four_letters_or_two_other_characters(pages):
    leads = [lead_of(Document(f"http://a.test/{path}", "", "", text, Terms((), ()))) for text, path in pages]
    fragments, rows, places = lead_fragments(leads)
    assert len(set(fragments)) == len(fragments)
    assert [(row, fragments[place]) for row, place in zip(rows, places, strict=True)] == [
        (row, mark + run)
        for row, lead in enumerate(leads)
        for mark, part in zip((LEAD_MARK, PATH_MARK), lead, strict=True)
        for run in FRAGMENT.findall(part)
    ]
