"""How the corpus's lemmas and raw text decide among lemmas that the rules can't tell apart."""

import pytest

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.morphology import lemma_prior
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.learning import WordCounts, learn_morphology
from fstmorph.morphology.lemma_prior import LemmaPrior
from fstmorph.morphology.lemmas import Choice, Lemmatizer

PAST = Tag.parse("VERB|Tense=Past")
PASTS = {"pant": "panted", "hint": "hinted", "hunt": "hunted", "taste": "tasted", "waste": "wasted", "vote": "voted"}


def lemma_of(form, text=""):
    corpus = [Sentence((Word(past, lemma, PAST),)) for lemma, past in PASTS.items()]
    morphology = learn_morphology(WordCounts.of(corpus))
    prior = morphology.lemma_prior.with_text([text.split()], PASTS)
    return Lemmatizer(morphology.with_lemma_prior(prior)).lemmas(Choice(form, 0, False))[0].text


@pytest.mark.parametrize("lemma", ["point", "pointe"])
def test_a_lemma_that_the_text_has_wins(lemma):
    assert lemma_of("pointed", f"they {lemma} it") == lemma


def test_an_ending_is_evidence_only_in_its_part_of_speech():
    prior = LemmaPrior.learn(Entry(lemma, PAST, past) for lemma, past in PASTS.items())
    assert prior.ending_evidence("punt", "VERB") > prior.ending_evidence("punte", "VERB")
    assert prior.ending_evidence("punt", "NOUN") == prior.ending_evidence("punte", "NOUN")


def test_only_words_that_could_be_new_lemmas_are_kept():
    text = "Hunt a stunt , a pant , 2nt stunts and Kant"
    prior = LemmaPrior().with_text([text.split()], PASTS)
    assert len(prior.text_words) == 2
    assert [prior.is_in_text(word) for word in ("stunt", "Kant", "kant")] == [True, True, False]


def test_of_many_words_the_commonest_are_kept(monkeypatch):
    monkeypatch.setattr(lemma_prior, "MOST_COUNTED_WORDS", 4)
    monkeypatch.setattr(lemma_prior, "MOST_TEXT_WORDS", 1)
    sentences = [["a", f"{letter}ont", "stunt"] for letter in "bcdfghjk"]
    prior = LemmaPrior().with_text(sentences, PASTS)
    assert (len(prior.text_words), prior.is_in_text("stunt")) == (1, True)


@pytest.mark.parametrize(
    ("text", "form", "lemma"),
    [
        ("She nodded.", "nodded", "nod"),
        ("He inherited a house.", "inherited", "inherit"),
        ("It curled up.", "curled", "curl"),
        ("The leaves are rustling.", "rustling", "rustle"),
        ("The dog growled at us.", "growled", "growl"),
        ("They had overdone it.", "overdone", "overdo"),
        ("He underwent surgery.", "underwent", "undergo"),
        ("My knee aches.", "aches", "ache"),
        ("Im sure.", "m", "be"),
        ("I think ive seen it.", "ve", "have"),
    ],
)
def test_english_words_that_the_treebank_lacks(english, text, form, lemma):
    [sentence] = english.analyze(text)
    assert {word.form: word.lemma for word in sentence}[form] == lemma


def test_a_german_word_keeps_its_letter_case_beside_a_known_one_of_another_class():
    [sentence] = fstmorph.load("de").analyze("Mein Englisch war gut, ehe er kam.")
    assert [word.lemma for word in sentence if word.form in ("Englisch", "ehe")] == ["Englisch", "ehe"]
