"""Invisible characters and look-alike apostrophes around slots, in reinflection, and with a compiled grammar."""

import pytest

import fstmorph


@pytest.mark.parametrize(
    "template",
    [
        "|{cat}| sit|.|",
        "It takes {a}| |hour.",
        "two |{cat}| |{be:Tense=Past}| here",
        "I {will}|n't go.| |{child}| are here.",
    ],
)
@pytest.mark.parametrize("mark", "\u200b\ufeff\u2068")
def test_invisible_characters_around_a_slot_change_no_choice(english, template, mark):
    filled = english.inflect(template.replace("|", mark))
    assert filled.replace(mark, "") == english.inflect(template.replace("|", ""))
    assert filled.count(mark) == template.count("|")


@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        ("\ufeffCat\u200b sleeps\u200e.", "cat:Number=Plur", "\ufeffCats\u200b sleep\u200e."),
        ("The \u202bcat\u202c doesnʼt sleep.", "cat:Number=Plur", "The \u202bcats\u202c donʼt sleep."),
        ("\ufeffA \u200ecat sleeps.", "cat:Number=Plur", "\ufeff\u200eCats sleep."),
        ("Sheʼs here.", "She:Number=Plur", "They're here."),
    ],
)
def test_reinflection_keeps_the_characters_around_a_changed_word(english, text, change, expected):
    assert english.reinflect(text, change) == expected


@pytest.mark.parametrize(("form", "lemma"), [("nʼt", "not"), ("’re", "be"), ("o´clock", "o'clock")])
def test_lookup_knows_a_word_with_another_apostrophe(english, form, lemma):
    assert english.lookup(form, guess=False)[0].lemma == lemma


def test_a_compiled_grammar_is_looked_up_exactly_but_reads_text_as_it_looks(written):
    lexicon = "Multichar_Symbols +N +Hy\nLEXICON Root\ncat+N:cats # ;\nkitten+Hy:kit\u00adten # ;\n"
    model = fstmorph.compile(written("a.lexc", lexicon))
    assert [analysis.lemma for analysis in model.lookup("kit\u00adten")] == ["kitten"]
    assert model.lookup("cats\u200b") == []
    assert [word.lemma for word in model.analyze("\ufeffCats\u200b kit\u00adten")[0]] == ["cat", "kitten"]
