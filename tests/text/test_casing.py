"""Base forms, and the habits of letter case that a corpus teaches."""

import pytest

from fstmorph import Sentence, Tag, Word
from fstmorph.text.casing import Alphabet, CaseHabits, Casing


@pytest.mark.parametrize(
    ("lemma", "form", "base"),
    [("cat", "Cats", "cats"), ("DVD", "DVDs", "DVDs"), ("Haus", "HÄUSER", "Häuser"), ("I", "me", "me")],
)
def test_a_base_form_follows_its_lemma_and_leads_back(lemma, form, base):
    assert Alphabet().base_form(lemma, form) == base
    assert Alphabet().casings(base, form)


def habits(*rows):
    """Learn from words given as `form lemma POS`. They follow a dummy word, so that all are in mid-sentence."""
    words = [Word(form, lemma, Tag.parse(pos)) for form, lemma, pos in map(str.split, ("x x X", *rows))]
    return CaseHabits.learn([Sentence(tuple(words))])


def test_turkish_i_is_learned():
    turkish = habits("İki iki NUM", "Irmak ırmak NOUN").alphabet
    assert turkish.apply(Casing.CAPITAL, "iller") == "İller"
    assert turkish.lower("ILIK") == "ılık"
    english = habits("It it PRON").alphabet
    assert english.apply(Casing.CAPITAL, "ills") == "Ills"
    assert english.lower("ILK") == "ilk"


def test_capitals_in_mid_sentence_are_a_habit_of_a_class_or_a_lemma():
    learned = habits("Häuser haus NOUN", "Hund hund NOUN", *["I i PRON"] * 20, *["we we PRON"] * 40)
    assert learned.takes_capital("katze", "NOUN")
    assert learned.takes_capital("i", "PRON")
    assert not learned.takes_capital("we", "PRON")


@pytest.mark.parametrize("lemma", ["go", "Go"])
def test_no_count_makes_it_certain_whether_a_lemma_keeps_a_capital(lemma):
    sentences = [Sentence((Word(f"Go{number}", f"{lemma}{number}", Tag.parse("VERB")),)) for number in range(1500)]
    assert 0 < CaseHabits.learn(sentences).keeps_capital("VERB", is_first=True) < 1
