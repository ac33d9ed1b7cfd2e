from pipelines.text.spelling import written_forms
from pipelines.text.tokenizer import Tokenizer


def test_a_stem_leads_back_to_its_words_even_where_they_start_otherwise():
    tokenizer, text = Tokenizer(), "Dying stars die. Skies, diets and the sky: stars are dying."
    forms = written_forms(tokenizer.terms("die sky star comet"), text, tokenizer)
    assert forms == {"die": ["dying", "die"], "sky": ["skies", "sky"], "star": ["stars"], "comet": []}
