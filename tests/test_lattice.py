"""Lattices against brute-force enumeration and OpenFst, on small random cases."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pynini
import pytest

from fstmorph import ConstraintError, InputError, Sentence, Tag, Word
from fstmorph.lattice import Lattice, SlotForms, Trellis
from fstmorph.lattice.search import search
from fstmorph.text.tagset import Tagset

TAGS = [Tag.parse(f"{pos}|Number={number}") for pos in ("NOUN", "VERB") for number in ("Sing", "Plur")]
FORMS = ["a", "ab", "b", "bb"]  # slots that touch can spell one text in two ways
seeds = pytest.mark.parametrize("seed", range(60))


def random_lattice(seed, length=None, slot_share=0.6):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, length or rng.integers(1, 6))
    nodes = rng.normal(0, 2, sizes.sum())
    edges = rng.normal(0, 2, (sizes[:-1] * sizes[1:]).sum())
    words, tags, slots = [], [], {}
    for position, size in enumerate(sizes):
        is_slot = rng.random() < slot_share
        words.append(Word("" if is_slot else "w", "x", space_after=str(rng.choice(["", " "]))))
        tags += [TAGS[number] for number in rng.permutation(len(TAGS))[:size]]
        if size > 1 and rng.random() < 0.2:
            nodes[len(tags) - 1] = -np.inf
        if is_slot:
            forms = [rng.choice(FORMS, rng.integers(1, 3), replace=False).tolist() for _ in range(size)]
            slots[position] = SlotForms.collect(
                [[("x", f, rng.uniform(0.1, 1), "lexicon") for f in own] for own in forms]
            )
    return Lattice(Sentence(tuple(words)), Trellis(sizes, nodes, edges), tags, slots, Tagset(TAGS, {}))


def tag_paths(trellis):
    """Each path's rows and score, read from the flat arrays without the class's help."""
    sizes = trellis.sizes.tolist()
    for rows in itertools.product(*map(range, sizes)):
        score = sum(trellis.nodes[sum(sizes[:at]) + row] for at, row in enumerate(rows))
        start = 0
        for at in range(1, len(sizes)):
            score += trellis.edges[start + rows[at - 1] * sizes[at] + rows[at]]
            start += sizes[at - 1] * sizes[at]
        if score > -np.inf:
            yield rows, score


def full_paths(lattice):
    """Each path's tags, forms, text and probability."""
    paths = list(tag_paths(lattice.trellis))
    total = sum(math.exp(score) for _, score in paths)
    for rows, score in paths:
        tags = tuple(lattice.tags[lattice.trellis.at(at)][row] for at, row in enumerate(rows))
        options = [
            [(f, p) for f, p in zip(slot.forms, slot.probabilities[row], strict=True) if p] if slot else [("w", 1)]
            for slot, row in zip(map(lattice.slots.get, itertools.count()), rows, strict=False)
        ]
        for chosen in itertools.product(*options):
            forms = tuple(form for form, _ in chosen)
            text = "".join(form + word.space_after for form, word in zip(forms, lattice.sentence.words, strict=True))
            yield tags, forms, text, math.exp(score) / total * math.prod(p for _, p in chosen)


def summed(pairs):
    totals = defaultdict(float)
    for key, probability in pairs:
        totals[key] += probability
    return totals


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
