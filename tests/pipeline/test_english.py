"""The bundled model, as a user meets it."""

import unicodedata

import pynini
import pytest

from fstmorph import ConstraintError, InputError, Sentence, Tag, Word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two {cat} are sitting", "two cats are sitting"),
        ("two {cat} {be:Tense=Past} sitting", "two cats were sitting"),
        ('say "hi" [1] \\ to two {cat}', 'say "hi" [1] \\ to two cats'),
        ("she {have:Tense=Pres} it and {do:Tense=Pres} it", "she has it and does it"),
        ("{City} are growing", "Cities are growing"),
        ("two {iPhone}", "two iPhones"),
        ("two {DVD}", "two DVDs"),
        ("two {CITY:Number=Plur} and two {URL:Number=Plur}", "two CITIES and two URLs"),
        ("TWO {BLICK:Number=Plur} ARE HERE", "TWO BLICKS ARE HERE"),
        ("It rained. {we} {go:Tense=Past} home.", "It rained. We went home."),
        ("I do {not} know, and you do{not} care", "I do not know, and you don't care"),
        ("It {will} not work", "It will not work"),
        ("  two\t{ cat }\xa0are  sitting ", "  two\tcats\xa0are  sitting "),
        ("🙂 Привет 你好 {{x}}: two {cat} are sitting", "🙂 Привет 你好 {x}: two cats are sitting"),
        ("at {12:30:} today", "at 12:30 today"),
        ("two {cat} sit\r\n\r\nthree {dog} sit", "two cats sit\r\n\r\nthree dogs sit"),
        ("", ""),
        ("two {sister-in-law}", "two sisters-in-law"),
        ("she {give up:Tense=Past} yesterday", "she gave up yesterday"),
        ("two {cats}", "two cats"),
        ("I ate {a} apple and {a} pear", "I ate an apple and a pear"),
        ("It was {a} {egg} in {a} {box}.", "It was an egg in a box."),
        ("two {goose} ran and three {ox} {panic:Tense=Past}", "two geese ran and three oxen panicked"),
        ("two {goose} {panic:Tense=Past} and three {ox} ran", "two geese panicked and three oxen ran"),
    ],
)
def test_inflect(english, text, expected):
    assert english.inflect(text) == expected


def test_a_guess_is_marked(english):
    guessed, known = english.lattice("they {blick:Tense=Past} the {door:Number=Sing}").best().slots
    assert (guessed.form, guessed.source, guessed.is_guess) == ("blicked", "guesser", True)
    assert (known.form, known.source, known.is_guess) == ("door", "lexicon", False)


def test_the_past_of_dream_has_two_forms_ranked(english):
    candidates = english.generate("dream", "Tense=Past|Person=3|Number=Sing")
    assert [candidate.form for candidate in candidates] == ["dreamed", "dreamt"]
    assert candidates[0].probability > candidates[1].probability > 0.05
    assert [answer.text for answer in english.lattice("she {dream:Tense=Past} of it").nbest(2)] == [
        "she dreamed of it",
        "she dreamt of it",
    ]


def test_the_model_holds_the_grammar_as_it_is_now(english, grammars):
    bundled, current = (model.morphology.grammars[0] for model in (english, grammars("en")))
    assert (bundled.meaning.features, bundled.transducer.symbols.names) == (
        current.meaning.features,
        current.transducer.symbols.names,
    )
    machines = [grammar.transducer.to_fst().rmepsilon() for grammar in (bundled, current)]
    encoder = pynini.EncodeMapper(machines[0].arc_type(), encode_labels=True, encode_weights=True)
    assert pynini.equivalent(*(pynini.determinize(machine.encode(encoder)) for machine in machines))


def test_nbest_lists_a_sentence_once(english):
    hypotheses = english.lattice("two {sheep}").nbest(10)
    assert [hypothesis.text for hypothesis in hypotheses].count("two sheep") == 1
    assert sum(hypothesis.probability for hypothesis in hypotheses) <= 1 + 1e-9


def test_require(english):
    assert english.lattice("two {cat} {be} sitting").require(2, "Tense=Past").best().text == "two cats were sitting"


def test_a_constraint_beats_the_context(english):
    assert english.inflect("two {cat:Number=Sing} are sitting") == "two cat are sitting"


@pytest.mark.parametrize(
    ("text", "kind", "column", "message"),
    [
        ("{cat:Numbr=Plur}", ConstraintError, 6, "Did you mean Number?"),
        ("{cat:Tense=Future}", ConstraintError, 6, "Its values are Past, Pres."),
        ("two {cat", InputError, 5, "brace is left open"),
        ("two {cat and {dog}", InputError, 5, "brace is left open"),
        ("two {}", InputError, 5, "no lemma"),
    ],
)
def test_an_error_shows_its_place(english, text, kind, column, message):
    with pytest.raises(kind) as caught:
        english.inflect(text)
    first, shown, caret = str(caught.value).split("\n")
    assert first.startswith(f"column {column}: ")
    assert message in first
    assert (shown, caret) == (f"  {text}", " " * (column + 1) + "^")


def test_composed_and_decomposed_accents_give_the_same_result(english):
    def answers(accents):
        lattice = english.lattice(unicodedata.normalize(accents, "Zoé's two naïve {café} {be} open"))
        return [
            (unicodedata.normalize("NFC", hypothesis.text), hypothesis.probability) for hypothesis in lattice.nbest(5)
        ]

    assert answers("NFD") == answers("NFC")
    assert english.lookup("cafe\u0301s") == english.lookup("cafés")


def test_what_goes_in_comes_out(english):
    texts = ["two {cat} sit", "", "no slot"]
    assert english.inflect(texts) == ["two cats sit", "", "no slot"]
    lazy = english.inflect(iter(texts))
    assert (next(lazy), [*lazy]) == ("two cats sit", ["", "no slot"])
    sentence = english.inflect(Sentence((Word("two"), Word("", "cat"), Word("sit"))))
    assert sentence.words[1] == Word("cats", "cat", Tag.parse("NOUN|Number=Plur"))


def test_a_sentence_of_2000_words(english):
    assert english.inflect("two {cat} are sitting and " * 400) == "two cats are sitting and " * 400


@pytest.mark.parametrize(
    ("text", "limit"),
    [("a " * 10_001, "10,000 words"), ("{" + "a" * 1001 + "}", "1,000 characters"), ("a" * 1_000_001, "1,000,000")],
    ids=["sentence", "lemma", "line"],
)
def test_input_past_a_limit_is_refused(english, text, limit):
    with pytest.raises(InputError, match=limit):
        english.inflect(text)


def test_a_paradigm(english):
    assert {"am", "is", "are", "was", "were", "been", "being"} <= set(english.paradigm("be", "AUX").form)
    assert set(english.paradigm("cat").form) == {"cat", "cats"}


def test_the_model_is_small_and_credits_its_data(english):
    assert sum(path.stat().st_size for path in english.folder.iterdir()) <= 25e6
    assert english.about["license"] == "CC BY-SA 4.0"
    assert "English Web Treebank" in english.about["credit"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yesterday he {overcome:Tense=Past} it", "overcame"),
        ("yesterday they {undertake:Tense=Past} it", "undertook"),
        ("he has {overtake:Tense=Past|VerbForm=Part} it", "overtaken"),
        ("it ran {quickly:Degree=Cmp}", "more quickly"),
    ],
)
def test_a_grammar_that_has_a_lemma_right_outranks_an_analogy(english, text, expected):
    assert english.lattice(text).best().slots[0].form == expected


def test_an_unseen_form_of_a_seen_lemma_is_analyzed_by_the_grammar(english):
    assert {analysis.lemma for analysis in english.lookup("overcame")} == {"overcome"}


def test_an_address_or_a_hashtag_is_one_word_and_its_own_lemma(english):
    words = ["#audiobooks", "alt.pets.rabbits", "jo...@example.org"]
    [sentence] = english.analyze("I like {} and {} , says {}".format(*words))
    assert [word.lemma for word in sentence if word.form in words] == words


def test_a_word_may_have_a_closed_class_that_the_corpus_never_showed_it_in(english):
    [sentence] = english.analyze("I think it s fine and we ve done it .")
    assert [word.tag.pos for word in sentence if word.form in ("s", "ve")] == ["AUX", "AUX"]


def test_an_emoji_is_a_symbol_and_a_handle_is_a_name(english):
    [sentence] = english.analyze("Thanks @sam, nice work 😀")
    assert [word.tag.pos for word in sentence if word.form in ("@sam", "😀")] == ["PROPN", "SYM"]
