"""A parser and a translator of model format 3 open whole, and give the answers of the release that saved them.

Release 0.3.0 made both samples from `tests.support.toy_trees`, and gave the answers that are written here:

    train_parser(toy_trees.trees(150, 0), rounds=3, grammars=2).save("tests/models/format-3-parser")
    train_translator(toy_trees.pairs(60, 0), slots=True).save("tests/models/format-3-translator")

They stand for the models that users have, so they must not be made again with later code.
"""

import math

import pytest

from fstmorph.trees import load_parser, load_translator
from tests.support.paths import SAVED_MODELS


@pytest.fixture(params=["as released", "saved again"])
def open_sample(request, tmp_path):
    """A function that loads a sample, and in the second case saves it and loads that copy."""

    def opened(load, name):
        model = load(SAVED_MODELS / name)
        if request.param == "as released":
            return model
        model.save(tmp_path / name)
        return load(tmp_path / name)

    return opened


def test_a_parser_of_format_3_opens_whole(open_sample):
    parser = open_sample(load_parser, "format-3-parser")
    assert parser.about["made_by"] == "fstmorph 0.3.0"
    assert parser.about["treebank"] == {"trees": 150, "words": 1459, "too_long": 0}
    assert parser.about["training"] == {"grammar": "latent", "rounds": 3, "grammars": 2, "states": 51, "seed": 0}

    # Only the latent states know that the verb decides where the prepositional phrase goes.
    on_the_object = parser.parse("The cats like the dog near the bird.")
    assert str(on_the_object.tree) == (
        "(ROOT (S (NP (DT The) (NNS cats)) "
        "(VP (VBP like) (NP (NP (DT the) (NN dog)) (PP (IN near) (NP (DT the) (NN bird))))) (. .)))"
    )
    assert on_the_object.log_probability == pytest.approx(-10.671297)
    on_the_verb = parser.parse("The cats chase the dog near the bird.")
    assert str(on_the_verb.tree) == (
        "(ROOT (S (NP (DT The) (NNS cats)) "
        "(VP (VBP chase) (NP (DT the) (NN dog)) (PP (IN near) (NP (DT the) (NN bird)))) (. .)))"
    )
    assert on_the_verb.log_probability == pytest.approx(-11.106713)

    guessed = parser.parse("The blorps like the cat.")
    assert str(guessed.marked()) == (
        "(ROOT (S (NP (DT The) (NNS-GUESS blorps)) (VP (VBP like) (NP (DT the) (NN cat))) (. .)))"
    )
    assert guessed.log_probability == pytest.approx(-13.492657)
    fallback = parser.parse(".")
    assert (str(fallback.tree), fallback.log_probability) == ("(ROOT (NOPARSE (. .)))", -math.inf)


def test_a_translator_of_format_3_opens_whole(open_sample):
    translator = open_sample(load_translator, "format-3-translator")
    assert translator.about["made_by"] == "fstmorph 0.3.0"
    assert translator.about["training"] == {"sentences": 60, "into": "slots", "rules": 1240, "tuned_on": 0}

    plural = translator.translate("Miut vau mik kur.")
    assert plural.text == "The cats chase the small dog."
    assert str(plural.tree) == (
        "(ROOT (S (NP (DT the) (NNS {cat:NOUN|Number=Plur})) (VP (VBP {chase:VERB|Mood=Ind|Tense=Pres|VerbForm=Fin}) "
        "(NP (DT the) (JJ {small:ADJ|Degree=Pos}) (NN {dog:NOUN|Number=Sing}))) (. .)))"
    )
    assert plural.score == pytest.approx(-11.783543)
    singular = translator.translate("Agro doko gam aju.")
    assert singular.text == "The farmer helps the old teacher."
    assert singular.score == pytest.approx(-7.530403)

    copied = translator.translate("Vau blorp sek.")
    assert (copied.text, copied.unknown, copied.is_glued) == ("The dog follows the *blorp.", ("blorp",), False)
    assert copied.score == pytest.approx(-9.772034)
    # The verb's form is up to the bundled model, and in this order it has no subject.
    assert translator.word_for_word("Miut vau mik kur.") in ("Cats dog small chase.", "Cats dog small chases.")
