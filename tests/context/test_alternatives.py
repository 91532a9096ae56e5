"""Many alternatives in one sentence, which is then scored stretch by stretch."""

import math
from itertools import product

import pynini
import pytest

from fstmorph import InputError
from fstmorph.context.proposing import ScoredProposer
from fstmorph.lattice.splicing import excerpt, joined
from tests.support.lattices import full_paths, random_lattice, summed
from tests.support.seeds import seeds


@seeds(30)
def test_an_excerpt_keeps_the_probabilities_of_its_paths_and_joined_ones_are_independent(seed):
    lattice = random_lattice(seed, length=5)
    paths = list(full_paths(lattice))
    spans = [(0, 2), (2, 3), (3, 5)]
    marginals = [
        summed(((tags[start:stop], forms[start:stop]), probability) for tags, forms, _, probability in paths)
        for start, stop in spans
    ]
    spliced = joined(lattice.sentence, [excerpt(lattice, start, stop) for start, stop in spans])
    for tags, forms, _, probability in full_paths(spliced):
        shares = [
            marginal[tags[start:stop], forms[start:stop]]
            for marginal, (start, stop) in zip(marginals, spans, strict=True)
        ]
        assert probability == pytest.approx(math.prod(shares))


@pytest.mark.parametrize("count", [7, 20])
def test_many_alternatives_are_each_chosen_in_their_context(english, count):
    template = (
        "{they} drove too {quick/quickly} past a {quick/quickly} dog" + ", and it was a {quickly/quick} cat" * count
    )
    expected = "They drove too quickly past a quick dog" + ", and it was a quick cat" * count
    assert english.inflect(template + ".") == expected + "."


def test_a_verb_stays_with_the_alternatives_that_it_agrees_with(english):
    lattice = english.lattice(" ".join(["{he/we} {be:Tense=Pres|VerbForm=Fin} here."] * 5))
    for answer in lattice.nbest(10):
        assert set(answer.text.replace(" here.", "").replace(" is", "-is").replace(" are", "-are").split()) <= {
            "He-is",
            "We-are",
        }


def test_the_work_grows_as_the_alternatives_do(english, monkeypatch):
    scored = []
    propose = ScoredProposer.propose

    def counting(proposer, sentences):
        scored[-1] += sum(len(sentence.words) for sentence in sentences)
        return propose(proposer, sentences)

    monkeypatch.setattr(ScoredProposer, "propose", counting)
    edges = []
    for count in (15, 30):
        scored.append(0)
        edges.append(len(english.lattice("a {big/large} dog and " * count).trellis.edges))
    assert scored[1] < 2.3 * scored[0]
    assert edges[1] < 2.3 * edges[0]


def test_too_many_alternatives_are_refused(english):
    with pytest.raises(InputError, match="alternatives in over 500 places"):
        english.inflect("{big/large} " * 501)


def test_words_far_from_any_alternative_are_as_without_it(english):
    tail = " and so on" * 20 + " with two {cat}."
    lattice = english.lattice("a {big/large} dog" + tail)
    assert lattice.best().text.endswith("with two cats.")
    assert lattice.trellis.sizes[-2] <= english.lattice("a {big} dog" + tail).trellis.sizes[-2] + 2


def fst_of(columns):
    """Return an FST that takes one phrase of each column, each with its cost."""
    symbols = pynini.SymbolTable()
    for name in ("<eps>", *(word for column in columns for phrase in column for word in phrase.split())):
        symbols.add_symbol(name)
    fst = pynini.accep("")
    for column in columns:
        fst += pynini.union(*(pynini.accep(phrase, cost, token_type=symbols) for phrase, cost in column.items()))
    return fst.set_output_symbols(symbols)


def test_a_user_s_lattice_may_have_many_forks_and_keeps_their_costs(grammars):
    columns = [{"x y": 0, "z w": 1}, {"u": 0}, {"a": 2, "b": 0, "c": 0.5}] * 3
    lattice = grammars("fi").lattice(fst_of(columns))
    weights = {
        " ".join(phrase for phrase, _ in path): math.exp(-sum(cost for _, cost in path))
        for path in product(*(column.items() for column in columns))
    }
    expected = {text: weight / sum(weights.values()) for text, weight in weights.items()}
    assert len(expected) == 216
    assert {answer.text: answer.probability for answer in lattice.nbest(300)} == pytest.approx(expected)


def test_a_user_s_lattice_that_cannot_be_scored(english):
    with pytest.raises(InputError, match="differ in their number of words"):
        english.lattice(fst_of([{"a": 0}, {"b": 0, "c d": 0}]))
    with pytest.raises(InputError, match="over 128 paths between two states"):
        english.lattice(fst_of([{f"w{number}": 0 for number in range(129)}]))
