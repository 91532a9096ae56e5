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
    ],
)
def test_reinflect(english, text, changes, expected):
    assert english.reinflect(text, *changes.split()) == expected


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
