"""Lattices against brute-force enumeration and OpenFst, on small random cases."""

import math

import numpy as np
import pynini
import pytest

from fstmorph import ConstraintError, InputError
from fstmorph.lattice import Trellis
from fstmorph.lattice.search import search
from tests.support.lattices import full_paths, random_lattice, seeds, summed, tag_paths


@seeds
def test_partition_best_path_and_marginals_equal_enumeration(seed):
    trellis = random_lattice(seed).trellis
    paths = dict(tag_paths(trellis))
    total = sum(map(math.exp, paths.values()))
    assert trellis.log_partition == pytest.approx(math.log(total))

    path, score = trellis.viterbi()
    assert tuple(path - trellis.node_starts[:-1]) == max(paths, key=paths.get)
    assert score == pytest.approx(max(paths.values()))

    marginals = np.zeros(len(trellis.nodes))
    for rows, score in paths.items():
        marginals[trellis.node_starts[:-1] + rows] += math.exp(score) / total
    assert trellis.marginals() == pytest.approx(marginals)


@seeds
def test_nbest_equals_enumeration(seed):
    lattice = random_lattice(seed)
    by_text = summed((text, probability) for _, _, text, probability in full_paths(lattice))
    ranked = sorted(by_text, key=by_text.get, reverse=True)
    for count in (1, 3, 1000):
        found = lattice.nbest(count)
        assert [hypothesis.probability for hypothesis in found] == pytest.approx([by_text[t] for t in ranked[:count]])
        assert [hypothesis.probability for hypothesis in found] == pytest.approx([by_text[h.text] for h in found])
        assert len({hypothesis.text for hypothesis in found}) == len(found)
    assert lattice.best().text == ranked[0]


@seeds
def test_slot_marginals_equal_enumeration(seed):
    lattice = random_lattice(seed)
    paths = list(full_paths(lattice))
    expected = summed(((at, forms[at], str(tags[at])), p) for tags, forms, _, p in paths for at in lattice.slots)
    found = lattice.marginals().set_index(["position", "form", "tag"]).probability.to_dict()
    assert found == pytest.approx(dict(expected))
    for at, forms in lattice.form_probabilities().items():
        assert forms == pytest.approx(dict(summed((own[at], p) for _, own, _, p in paths)))


@seeds
def test_viterbi_equals_enumeration_and_openfst(seed):
    lattice = random_lattice(seed)
    tags, forms, text, probability = max(full_paths(lattice), key=lambda path: path[-1])
    found = lattice.viterbi()
    assert (found.tags, found.text) == (tags, text)
    assert found.probability == pytest.approx(probability)

    composed = pynini.compose(lattice.tag_fst(), lattice.inflection_fst())
    read, written, weight = shortest_path(composed)
    assert ([name.partition("+")[2] for name in read], written) == ([*map(str, tags)], [*forms])
    assert weight == pytest.approx(-found.log_probability, abs=1e-4)


def shortest_path(fst):
    [(read, written, weight)] = pynini.shortestpath(fst).paths(fst.input_symbols(), fst.output_symbols()).items()
    return read.split(" "), written.split(" "), float(weight)


@pytest.mark.parametrize("text", ["two {cat} {be} sitting", "{she} {have} {blick} the {city} [1] \\ <eps>"])
def test_a_model_s_viterbi_path_is_openfst_s_shortest_path(english, text):
    lattice = english.lattice(text)
    found = lattice.viterbi()
    read, written, weight = shortest_path(lattice.to_fst())
    assert written == [word.form for word in found.sentence.words]
    assert [name.rpartition("+")[2] for name in read] == [*map(str, found.tags)]
    assert weight == pytest.approx(-found.log_probability, abs=1e-3)


@seeds
def test_require_conditions_the_distribution(seed):
    lattice = random_lattice(seed)
    at = seed % len(lattice.trellis)
    kept = summed((text, p) for tags, _, text, p in full_paths(lattice) if "Number=Plur" in tags[at].parts)
    before = lattice.best()
    if not kept:
        with pytest.raises(ConstraintError, match=f"word {at} .* likeliest are"):
            lattice.require(at, "Number=Plur")
        return
    found = {hypothesis.text: hypothesis.probability for hypothesis in lattice.require(at, "Number=Plur").nbest(1000)}
    assert found == pytest.approx({text: p / sum(kept.values()) for text, p in kept.items()})
    assert lattice.best() == before


@seeds
def test_a_narrow_beam_still_gives_exact_probabilities(seed):
    lattice = random_lattice(seed)
    exact = summed((tuple(forms[at] for at in lattice.slots), p) for _, forms, _, p in full_paths(lattice))
    weights = {at: slot.probabilities for at, slot in lattice.slots.items()}
    for choice, log_probability in zip(*search(lattice.trellis, weights, beam=2), strict=True):
        forms = tuple(slot.forms[column] for slot, column in zip(lattice.slots.values(), choice, strict=True))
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
