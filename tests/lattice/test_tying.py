"""Ties between distant slots, against brute-force enumeration."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fstmorph.lattice import tying
from fstmorph.lattice.tying import Tie, tied
from tests.support.lattices import full_paths, lattice_seeds, likeliest, random_lattice, summed, summed_by
from tests.support.seeds import seeds

# Neighbours; a far pair; ties that cross; ties that nest; ties that share a word.
PAIRS = [[(1, 2)], [(0, 4)], [(0, 3), (1, 4)], [(0, 4), (1, 3)], [(0, 2), (2, 4), (0, 3)]]


def differ_in_number(first_tag, second_tag):
    return first_tag.features != second_tag.features


def tie_of(lattice, first, second, cost):
    conflicts = [[differ_in_number(a, b) for b in lattice.tags_at(second)] for a in lattice.tags_at(first)]
    return Tie(first, second, cost * np.array(conflicts, float))


def distribution(lattice):
    return summed_by(full_paths(lattice), lambda path: (path.tags, path.forms))


def expected_distribution(lattice, costs_by_pair):
    """Weigh each path by each tie, less what the paths with each of its two tags pay on average."""
    paths = full_paths(lattice)

    def factor(path, first, second, cost):
        def plain(first_tag, second_tag):
            return math.exp(-cost * differ_in_number(first_tag, second_tag))

        def usual(alike):
            paid = sum(other.probability * plain(other.tags[first], other.tags[second]) for other in alike)
            return paid / sum(other.probability for other in alike)

        def costs_of(tag):  # the first word's tags are one class if the tie treats them alike
            return [plain(tag, other) for other in lattice.tags_at(second)]

        usual_for_first = usual([other for other in paths if costs_of(other.tags[first]) == costs_of(path.tags[first])])
        usual_for_second = usual([other for other in paths if other.tags[second] == path.tags[second]])
        return plain(path.tags[first], path.tags[second]) / math.sqrt(usual_for_first * usual_for_second)

    factors = {
        path.tags: math.prod(factor(path, *pair, cost) for pair, cost in costs_by_pair.items())
        for path in {path.tags: path for path in paths}.values()
    }
    weights = summed(((path.tags, path.forms), path.probability * factors[path.tags]) for path in paths)
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


@lattice_seeds
def test_ties_reweigh_each_path_by_the_tags_at_their_ends(seed):
    lattice = random_lattice(seed, length=5)
    costs_by_pair = {pair: 2.0 + index for index, pair in enumerate(PAIRS[seed % len(PAIRS)])}
    with_ties = tied(lattice, [tie_of(lattice, *pair, cost) for pair, cost in costs_by_pair.items()])
    assert distribution(with_ties) == pytest.approx(expected_distribution(lattice, costs_by_pair), abs=1e-5)


@seeds(20)
def test_every_answer_of_a_tied_lattice_is_exact(seed):
    lattice = random_lattice(seed, length=4, slot_share=1)
    lattice = tied(lattice, [tie_of(lattice, 0, 3, cost=3.0)])
    paths = full_paths(lattice)
    by_text = summed_by(paths, lambda path: path.text)
    ranked = lattice.nbest(3)
    assert [answer.probability for answer in ranked] == pytest.approx(sorted(by_text.values(), reverse=True)[:3])
    assert lattice.probability(ranked[0].text) == pytest.approx(by_text[ranked[0].text])
    assert lattice.viterbi().probability == pytest.approx(likeliest(paths).probability)
    for position, forms in lattice.form_probabilities().items():
        assert forms == pytest.approx(summed_by(paths, lambda path, at=position: path.forms[at]))


@seeds(20)
def test_no_sample_breaks_a_firm_tie(seed):
    lattice = random_lattice(seed, length=4, slot_share=1)
    can_agree = any(not differ_in_number(path.tags[0], path.tags[3]) for path in full_paths(lattice))
    samples = tied(lattice, [tie_of(lattice, 0, 3, cost=60.0)]).sample(50, seed=seed)
    assert {differ_in_number(sample.slots[0].tag, sample.slots[3].tag) for sample in samples} == {not can_agree}


@seeds(20)
def test_a_tie_changes_nothing_where_its_words_agree_already(seed):
    lattice = random_lattice(seed, length=4, slot_share=1)
    tie = tie_of(lattice, 1, 2, cost=3.0)
    trellis = lattice.trellis
    edges = trellis.edges.copy()
    edges[trellis.edge_starts[1] : trellis.edge_starts[2]] -= 20 * tie.costs.ravel()
    agreeing = replace(lattice, trellis=replace(trellis, edges=edges))
    assert distribution(tied(agreeing, [tie])) == pytest.approx(distribution(agreeing), abs=1e-5)


@seeds(20)
def test_the_weakest_tie_of_a_cycle_is_left_out(seed):
    lattice = random_lattice(seed, length=5)
    strong = [Tie(first, first + 2, 5.0 + tie_of(lattice, first, first + 2, cost=3.0).costs) for first in (0, 2)]
    assert distribution(tied(lattice, [tie_of(lattice, 0, 4, cost=1.0), *strong])) == pytest.approx(
        distribution(tied(lattice, strong))
    )


def test_ties_keep_a_lattice_within_its_bound_on_size():
    lattice = random_lattice(0, length=60, slot_share=1)
    nested = [tie_of(lattice, first, 59 - first, cost=3.0) for first in range(29)]
    assert tying.MOST_COPIED_NODES / 2 < tied(lattice, nested).trellis.sizes.max() <= tying.MOST_COPIED_NODES
