"""Changing one word, and those that agree with it."""

import random

import pytest

import fstmorph
from fstmorph import InputError
from fstmorph.context.agreement.parser import DependencyParser
from tests.support import toy


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        ("The cat sleeps.", "cat:Number=Plur", "The cats sleep."),
        ("The list of names is long.", "list:Number=Plur", "The lists of names are long."),
        ("The color of the wall is odd.", "wall:number=plur", "The color of the walls is odd."),
        ("I know the boy who delivers the paper.", "boy:Number=Plur", "I know the boys who deliver the paper."),
        (
            "  That answer\tisn't right.\r\nIt is  odd.",
            "answer:Number=Plur",
            "  Those answers\taren't right.\r\nIt is  odd.",
        ),
        ("An owl lives in the barn.", "owl:Number=Plur", "Owls live in the barn."),
        ("I was afraid.", "I:Number=Plur", "We were afraid."),
        ("Then we have time.", "we:Number=Sing", "Then I have time."),
        ("THE LIGHT FLASHES.", "light:Number=Plur", "THE LIGHTS FLASH."),
        ("The cat sees the cat.", "cat#2:Number=Plur see:Tense=Past", "The cat saw the cats."),
        ("It's cold.", "be:Tense=Past", "It was cold."),
        ("The file's ready.", "file:Number=Plur", "The files are ready."),
        ("She can't swim.", "can:Tense=Past", "She couldn't swim."),
        ("She couldn’t swim.", "could:Tense=Pres", "She can’t swim."),
        ("The dog's bowl", "dog:Number=Plur", "The dogs' bowl"),
        ("The dogs' bowl", "dogs:Number=Sing", "The dog's bowl"),
        ("She eats and drinks.", "eats:Tense=Past", "She ate and drank."),
        ("The server is running.", "running:Tense=Past", "The server was running."),
        ("He says that he is busy.", "says:Tense=Past", "He said that he was busy."),
        ("The device lost its connection.", "device:Number=Plur", "The devices lost their connection."),
        ("The devices lost their connection.", "devices:Number=Sing", "The device lost its connection."),
        ("The users lost their keys.", "users:Number=Sing", "The user lost their keys."),
        ("He blamed himself for his slip.", "He:Gender=Fem", "She blamed herself for her slip."),
        ("He thanked him.", "He:Number=Plur", "They thanked him."),
        ("If the rope breaks, he falls.", "rope:Number=Plur", "If the ropes break, he falls."),
        ("This user is an admin.", "user:Number=Plur", "These users are admins."),
        ("They are doctors.", "They:Number=Sing|Gender=Fem", "She is a doctor."),
        ("The prize is money.", "prize:Number=Plur", "The prizes are money."),
        ("It rained. Odd errors were found.", "errors:Number=Sing", "It rained. An odd error was found."),
        ("A <b>file</b> is in {braces}.", "file:Number=Plur", "<b>Files</b> are in {braces}."),
        ("The cat that\nBob feeds sleeps.", "cat:Number=Plur", "The cats that\nBob feeds sleep."),
    ],
)
def test_reinflect(english, text, changes, expected):
    assert english.reinflect(text, *changes.split()) == expected


def test_texts_and_changes_may_be_lists(english):
    texts = ["The cat sleeps.", "This cat sleeps."]
    assert english.reinflect(texts, ["cat:Number=Plur", "sleep:Tense=Past"]) == ["The cats slept.", "These cats slept."]
    with pytest.raises(InputError, match="item 1: the text has no 'cat'"):
        english.reinflect(["The cat sleeps.", "No."], "cat:Number=Plur")


def test_a_form_that_doesnt_exist_is_not_invented(english):
    with pytest.raises(InputError, match="no form with Tense=Past"):
        english.reinflect("She must go.", "must:Tense=Past")


def test_a_value_that_a_word_has_changes_nothing(english):
    text = "These cats doesn't  sleep, he dreamt."
    for change in ("cats:Number=Plur", "dreamt:Tense=Past", "he:Number=Sing|Person=3", "cats:NOUN"):
        assert english.reinflect(text, change) == text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("cst:Number=Plur", "no 'cst'. Did you mean cat?"),
        ("the:Number=Plur", "2 times. Say which, as in the#1"),
        ("cat#2:Number=Plur", "It has 1"),
        ("cat", "isn't a change"),
        ("cat:Numbr=Plur", "Did you mean Number?"),
        ("dog:Degree=Sup", "has no form with Degree=Sup"),
    ],
)
def test_a_change_that_cant_be_made_says_why(english, change, message):
    with pytest.raises(InputError, match=message):
        english.reinflect("The cat sees the dog.", change)


def test_the_command_takes_an_argument_or_lines(run, fails):
    assert run("reinflect", "The cat sleeps.", "cat:Number=Plur").out == "The cats sleep.\n"
    assert (
        run("reinflect", "cat:Number=Plur", stdin="The cat sleeps.\n\nI see this cat.\n").out
        == "The cats sleep.\n\nI see these cats.\n"
    )
    assert "line 2" in fails("reinflect", "cat:Number=Plur", stdin="The cat sleeps.\nNo.\n")
    assert "a text and a change" in fails("reinflect", "The cat sleeps.")


@pytest.mark.parametrize("with_trees", [True, False])
def test_an_invented_language_agrees_with_trees_or_without(written, with_trees):
    corpus = written("train.conllu", toy.as_conllu(toy.sentences(300, 0), with_trees))
    model, (subject, place), verb = fstmorph.train(corpus, scorer="hmm", progress=False), toy.NOUNS[:2], toy.VERBS[0]

    def text(many, places):
        nouns = toy.noun_form(subject, many), toy.noun_form(place, places, True)
        return f"Un {nouns[0]} {verb}{'un' if many else 'i'} en un {nouns[1]}."

    assert model.reinflect(text(False, False), f"{subject}:Number=Plur") == text(True, False)
    assert model.reinflect(text(False, False), f"{place}:Number=Plur") == text(False, True)


def test_the_parser_learns_the_invented_language_and_always_gives_a_tree(written):
    sentences = list(fstmorph.read_sentences(written("t.conllu", toy.as_conllu(toy.sentences(80, 0), with_trees=True))))
    parser = DependencyParser.learn(sentences[:60])
    for sentence in sentences[60:]:
        assert parser.parse(sentence.words) == [(word.head, word.relation) for word in sentence]
        heads = [head for head, _ in parser.parse(random.Random(0).sample(sentence.words, len(sentence.words)))]
        assert heads.count(-1) == 1


def test_an_order_doesn_t_take_the_subject_of_the_clause_before(english):
    changed = english.reinflect("This coupon expires soon, so use it today.", "coupon:Number=Plur")
    assert changed == "These coupons expire soon, so use them today."


def test_a_bad_text_spoils_none_of_those_that_are_changed_with_it(english, monkeypatch):
    monkeypatch.setattr("fstmorph.pipeline.batches.GROUP_CHARACTERS", 100)
    expected = {
        "The cat sleeps.": "The cats sleep.",
        "The dog sleeps.": None,
        "It rains. A cat is here.": "It rains. Cats are here.",
        "The cats sleep.": "The cats sleep.",
        "The cat " + "x" * 2_000_000: None,
        "This cat has eaten.": "These cats have eaten.",
    }
    with pytest.warns(fstmorph.BadItemWarning) as caught:
        assert english.reinflect(list(expected), "cat:Number=Plur", keep_going=True) == list(expected.values())
    assert [warning.message.error.place.source for warning in caught] == ["item 1", "item 4"]
