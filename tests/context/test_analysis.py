"""Tagging and lemmatizing."""

import conllu
import pytest

import fstmorph
from fstmorph import InputError, Sentence, Word
from fstmorph.morphology.lemmas import Lemmatizer
from tests.support import toy


def test_words_get_lemmas_tags_and_offsets(english):
    text = "She saw two cats. The leaves weren't blicked."
    first, second = english.analyze(text)
    assert [(word.lemma, word.tag.pos) for word in first][:4] == [
        ("she", "PRON"),
        ("see", "VERB"),
        ("two", "NUM"),
        ("cat", "NOUN"),
    ]
    assert [word.lemma for word in second] == ["the", "leaf", "be", "not", "blick", "."]
    assert all(text[word.start : word.end] == word.form for word in second)


def test_what_goes_in_comes_out(english):
    texts = ["Cats sleep. Dogs bark.", "", " ", "Go!"]
    assert [len(sentences) for sentences in english.analyze(texts)] == [2, 0, 0, 1]
    assert list(english.analyze(iter(texts))) == english.analyze(texts)
    assert english.analyze(Sentence((Word("mice"), Word("ran")))).words[0].lemma == "mouse"
    with pytest.raises(InputError, match="no form"):
        english.analyze(Sentence((Word("", "cat"),)))


def test_unseen_words_of_an_invented_language(toy_model):
    gold = toy.sentences(40, 5, toy.UNSEEN_NOUNS)
    analyzed = toy_model.analyze([Sentence(tuple(Word(row[0]) for row in rows)) for rows in gold])
    hits = [
        (word.lemma, *word.tag.columns()) == row[1:]
        for rows, sentence in zip(gold, analyzed, strict=True)
        for row, word in zip(rows, sentence, strict=True)
    ]
    assert sum(hits) >= 0.95 * len(hits)


def test_an_unseen_word_is_held_to_open_classes_for_a_scorer_that_needs_advice(english):
    tags = english.morphology.tagset.tags
    allowed = Lemmatizer(english.morphology).proposals("zo").allowed
    assert {tags[number].pos for number in allowed}.isdisjoint({"AUX", "DET", "CCONJ"})


def test_only_a_network_that_has_read_much_text_needs_no_advice(english, toy_model):
    assert english.scorer.knows_words
    assert not toy_model.scorer.knows_words


def test_conllu_keeps_all_but_lemma_and_tag_whatever_they_were(run, written):
    rows = [
        "# note",
        "1-2\tcan't\t_\t_\t_\t_\t_\t_\t_\t_",
        "1\tca\tx\tX\tMD\tA=B\t0\troot\t_\t_",
        "2\tn't\t_\t_\t_\t_\t1\tdep\t_\tK=V",
        "3\t_\ty\t_\t_\t_\t_\t_\t_\t_",
        "",
        "",
    ]
    lines = run("analyze", "-i", written("in.conllu", "\r\n".join(rows))).out.split("\r\n")
    assert lines[:3] == [*rows[:2], "1\tca\tcan\tAUX\tMD\tVerbForm=Fin\t0\troot\t_\t_"]
    assert lines[3].startswith("2\tn't\tnot\tPART\t_\tPolarity=Neg\t1\tdep\t_\tK=V")
    assert lines[4].startswith("3\t_\t_\t")


def test_raw_text_gives_conllu_that_reads_back(run, written):
    text = "Don't {go} #1 \\ | _ " + "a" * 3000 + ".\n\nOK"
    output = run("analyze", stdin=text).out
    assert [sentence.metadata["sent_id"] for sentence in conllu.parse(output)] == ["1", "2"]
    sentences = fstmorph.read_sentences(written("out.conllu", output))
    assert "".join(sentence.text for sentence in sentences) == text.replace("\n\n", " ")


def test_a_grammar_alone_analyzes_without_context(grammars):
    [sentence] = grammars("fi").analyze("Kadussa on.")
    assert [(word.lemma, str(word.tag)) for word in sentence][:2] == [
        ("katu", "NOUN|Case=Ine|Number=Sing"),
        ("on", "_"),
    ]


@pytest.mark.parametrize(
    ("text", "lemmas"), [("Feed the geese.", "feed the goose ."), ("The wugs were blicking.", "the wug be blick .")]
)
def test_an_unseen_word_gets_a_lemma_that_spells_it(english, text, lemmas):
    assert [word.lemma for word in english.analyze(text)[0]] == lemmas.split()


def lemmas_and_tags(model, text):
    return [(word.lemma, word.tag) for sentence in model.analyze(text) for word in sentence]


def test_a_modifier_apostrophe_starts_a_possessive(english):
    [sentence] = english.analyze("The harbourmasterʼs dog")
    assert [(word.form, word.lemma, word.tag.pos) for word in sentence] == [
        ("The", "the", "DET"),
        ("harbourmaster", "harbourmaster", "NOUN"),
        ("ʼs", "'s", "PART"),
        ("dog", "dog", "NOUN"),
    ]


@pytest.mark.parametrize("mark", "’ʼ´＇‘`′")
def test_any_apostrophe_gives_the_same_analysis(english, mark):
    text = "They're sure he'd go, but we'll see. I don't think it's ten o'clock. Let's go."
    assert lemmas_and_tags(english, text.replace("'", mark)) == lemmas_and_tags(english, text)


@pytest.mark.parametrize("word", ["мʼясо", "ʼyaʼya", "می\u200cخواهم", "👩\u200d👧"])
def test_a_lemma_keeps_what_is_spelling(english, word):
    assert english.analyze(word)[0].words[0].lemma == word


@pytest.mark.parametrize("mark", "\u200b\u00ad\u2060\ufeff\u200e\u200f\u202c\u2068\u200c")
def test_an_invisible_character_changes_no_analysis(english, mark):
    text = "|Wugs| saw two cats|. |The gee|se were|n't| bli|cking |NASA|.|"
    assert lemmas_and_tags(english, text.replace("|", mark)) == lemmas_and_tags(english, text.replace("|", ""))
    assert english.analyze(f"cats{mark}")[0].words[0].lemma == "cat"
    assert english.lookup(f"{mark}gee{mark}se{mark}") == english.lookup("geese")


def test_the_lookup_command_echoes_an_invisible_character(run):
    assert run("lookup", stdin="cats\u200b\n").out == "cats\u200b\tcat+NOUN|Number=Plur\n\n"


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ("\ufeffTwo\u200b {go\u00adose\u200b} {be:Tense=Past} here\u200e.", "\ufeffTwo\u200b geese were here\u200e."),
        ("I {will}nʼt go.", "I wonʼt go."),
        ("Theyʼve {eat} it.", "Theyʼve eaten it."),
        ("She doesn´t {like} it.", "She doesn´t like it."),
    ],
)
def test_a_slot_is_filled_however_the_text_was_typed(english, template, filled):
    assert english.inflect(template) == filled
