"""Lattices against brute-force enumeration and OpenFst, on small random cases."""

import math

import numpy as np
import pynini
import pytest

from fstmorph import ConstraintError, InputError
from fstmorph.lattice import Trellis
from fstmorph.lattice.search import search
from tests.support.lattices import (
    form_marginals,
    full_paths,
    lattice_seeds,
    likeliest,
    random_lattice,
    summed_at,
    summed_by,
    tag_paths,
)


@lattice_seeds
def test_partition_best_path_and_marginals_equal_enumeration(seed):
    trellis = random_lattice(seed).trellis
    scores = dict(tag_paths(trellis))
    total = sum(map(math.exp, scores.values()))
    assert trellis.log_partition == pytest.approx(math.log(total))

    best_nodes, best_score = trellis.viterbi()
    assert tuple(best_nodes - trellis.node_starts[:-1]) == max(scores, key=scores.get)
    assert best_score == pytest.approx(max(scores.values()))

    marginals = np.zeros(len(trellis.nodes))
    for rows, score in scores.items():
        marginals[trellis.node_starts[:-1] + rows] += math.exp(score) / total
    assert trellis.marginals() == pytest.approx(marginals)


@lattice_seeds
def test_nbest_equals_enumeration(seed):
    lattice = random_lattice(seed)
    by_text = summed_by(full_paths(lattice), lambda path: path.text)
    ranked = sorted(by_text, key=by_text.get, reverse=True)
    for count in (1, 3, 1000):
        hypotheses = lattice.nbest(count)
        texts = [hypothesis.text for hypothesis in hypotheses]
        probabilities = [hypothesis.probability for hypothesis in hypotheses]
        assert probabilities == pytest.approx([by_text[text] for text in ranked[:count]])
        assert probabilities == pytest.approx([by_text[text] for text in texts])
        assert len(set(texts)) == len(texts)
    assert lattice.best().text == ranked[0]


@lattice_seeds
def test_slot_marginals_equal_enumeration(seed):
    lattice = random_lattice(seed)
    paths = full_paths(lattice)
    expected = summed_at(paths, lattice.slots, lambda position, tag, form: (position, form, str(tag)))
    marginals = lattice.marginals().set_index(["position", "form", "tag"]).probability.to_dict()
    assert marginals == pytest.approx(expected)
    for position, probabilities in lattice.form_probabilities().items():
        assert probabilities == pytest.approx(form_marginals(paths, position))


def shortest_path(fst):
    """Return the symbols that the shortest path reads, those that it writes, and its cost."""
    [(read, written, cost)] = pynini.shortestpath(fst).paths(fst.input_symbols(), fst.output_symbols()).items()
    return read.split(" "), written.split(" "), float(cost)


@lattice_seeds
def test_viterbi_equals_enumeration_and_openfst(seed):
    lattice = random_lattice(seed)
    expected = likeliest(full_paths(lattice))
    best = lattice.viterbi()
    assert (best.tags, best.text) == (expected.tags, expected.text)
    assert best.probability == pytest.approx(expected.probability)

    read, written, cost = shortest_path(pynini.compose(lattice.tag_fst(), lattice.inflection_fst()))
    assert [name.partition("+")[2] for name in read] == [str(tag) for tag in expected.tags]
    assert written == list(expected.forms)
    assert cost == pytest.approx(-best.log_probability, abs=1e-4)


@pytest.mark.parametrize("text", ["two {cat} {be} sitting", "{she} {have} {blick} the {city} [1] \\ <eps>"])
def test_a_model_s_viterbi_path_is_openfst_s_shortest_path(english, text):
    lattice = english.lattice(text)
    best = lattice.viterbi()
    read, written, cost = shortest_path(lattice.to_fst())
    assert written == [word.form for word in best.sentence.words]
    assert [name.rpartition("+")[2] for name in read] == [str(tag) for tag in best.tags]
    assert cost == pytest.approx(-best.log_probability, abs=1e-3)


@lattice_seeds
def test_require_conditions_the_distribution(seed):
    lattice = random_lattice(seed)
    position = seed % len(lattice.trellis)
    plural_paths = [path for path in full_paths(lattice) if "Number=Plur" in path.tags[position].parts]
    kept = summed_by(plural_paths, lambda path: path.text)
    best_before = lattice.best()
    if not kept:
        with pytest.raises(ConstraintError, match=f"word {position} .* likeliest are"):
            lattice.require(position, "Number=Plur")
        return
    hypotheses = lattice.require(position, "Number=Plur").nbest(1000)
    expected = {text: probability / sum(kept.values()) for text, probability in kept.items()}
    assert {hypothesis.text: hypothesis.probability for hypothesis in hypotheses} == pytest.approx(expected)
    assert lattice.best() == best_before


@lattice_seeds
def test_a_narrow_beam_still_gives_exact_probabilities(seed):
    lattice = random_lattice(seed)
    exact = summed_by(full_paths(lattice), lambda path: tuple(path.forms[position] for position in lattice.slots))
    weights = {position: slot.probabilities for position, slot in lattice.slots.items()}
    choices, log_probabilities = search(lattice.trellis, weights, beam=2)
    for columns, log_probability in zip(choices, log_probabilities, strict=True):
        forms = tuple(slot.forms[column] for slot, column in zip(lattice.slots.values(), columns, strict=True))
        assert math.exp(log_probability) == pytest.approx(exact[forms])


def test_a_long_lattice_does_not_underflow():
    lattice = random_lattice(0, length=3000, slot_share=1)
    assert -np.inf < lattice.viterbi().log_probability <= lattice.best().log_probability < -700


def test_joined_trellises_are_independent():
    parts = [random_lattice(seed).trellis for seed in range(3)]
    joined = Trellis.concatenate(parts)
    assert joined.log_partition == pytest.approx(sum(part.log_partition for part in parts))
    assert joined.marginals() == pytest.approx(np.concatenate([part.marginals() for part in parts]))


def test_requests_out_of_range_are_refused():
    lattice = random_lattice(0, length=2)
    with pytest.raises(InputError, match="1 to 1,000"):
        lattice.nbest(0)
    with pytest.raises(ConstraintError, match="no word 2"):
        lattice.require(2, "NOUN")
