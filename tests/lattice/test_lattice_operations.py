"""What narrows, reweighs and summarizes a lattice, against brute-force enumeration."""

import math
from collections import Counter
from dataclasses import FrozenInstanceError

import numpy as np
import pynini
import pytest

from fstmorph import ConstraintError, InputError
from fstmorph.lattice.mixture import mixture
from tests.support.lattices import FORMS, full_paths, random_lattice, seeds, summed


def distribution(lattice):
    return dict(summed(((tags, forms), p) for tags, forms, _, p in full_paths(lattice)))


def assert_reweighs(lattice, operation, factor):
    """`factor` takes a path's tags, forms and text."""
    before = distribution(lattice)
    weights = summed(
        ((tags, forms), p * own) for tags, forms, text, p in full_paths(lattice) if (own := factor(tags, forms, text))
    )
    if not weights:
        with pytest.raises(ConstraintError, match="likeliest are"):
            operation()
        return
    total = sum(weights.values())
    assert distribution(operation()) == pytest.approx({key: own / total for key, own in weights.items()}, abs=1e-5)
    assert distribution(lattice) == before


def number(tag):
    return tag.features[0].removeprefix("Number=")


@seeds
def test_require_and_forbid(seed):
    lattice = random_lattice(seed)
    at, form = seed % len(lattice.trellis), FORMS[seed % 4]
    assert_reweighs(lattice, lambda: lattice.require(at, form=form), lambda _, forms, __: forms[at] == form)
    assert_reweighs(lattice, lambda: lattice.forbid(at, "VERB"), lambda tags, *_: tags[at].pos != "VERB")
    assert_reweighs(
        lattice,
        lambda: lattice.forbid(at, "Number=Plur", form=form),
        lambda tags, forms, _: (number(tags[at]), forms[at]) != ("Plur", form),
    )


@seeds
def test_tie(seed):
    lattice, tied = random_lattice(seed, length=4), [(0, 3), (1, 2), (0, 1, 3)][seed % 3]
    assert_reweighs(
        lattice, lambda: lattice.tie("Number", *tied), lambda tags, *_: len({number(tags[at]) for at in tied}) == 1
    )


@seeds
def test_prune(seed):
    lattice, least = random_lattice(seed), [0.05, 0.2, 1][seed % 3]
    paths = list(full_paths(lattice))
    marginals = summed(
        (choice, p) for tags, forms, _, p in paths for choice in enumerate(zip(tags, forms, strict=True))
    )
    best = set(enumerate(zip(*max(paths, key=lambda path: path[-1])[:2], strict=True)))
    assert_reweighs(
        lattice,
        lambda: lattice.prune(least),
        lambda tags, forms, _: all(
            marginals[own] >= least or own in best for own in enumerate(zip(tags, forms, strict=True))
        ),
    )


def random_fst(seed, labels, arc_type):
    """It isn't deterministic, and backs off by epsilon arcs."""
    rng, fst = np.random.default_rng(seed), pynini.Fst(arc_type)
    fst.add_states(3)
    fst.set_start(0).set_final(0, rng.uniform()).set_final(2)
    arcs = [(state, label, rng.integers(3)) for state in (0, 0, 1, 2) for label in labels if rng.random() < 0.7]
    for source, label, target in [*arcs, (2, 0, 1), (1, 0, 0)]:
        fst.add_arc(source, pynini.Arc(label, label, pynini.Weight(fst.weight_type(), rng.uniform(0, 2)), target))
    return fst


@seeds
def test_intersect_equals_composing_each_sentence(seed):
    lattice, arc_type, by_word = random_lattice(seed), ["standard", "log"][seed % 2], seed % 4 < 2
    table = pynini.SymbolTable()
    for name in ("<eps>", "w", *FORMS):
        table.add_symbol(name)
    fst = random_fst(seed, range(1, 6) if by_word else b"abw ", arc_type)

    def factor(_, forms, text):
        sentence = pynini.accep(
            " ".join(forms) if by_word else text, token_type=table if by_word else "byte", arc_type=arc_type
        )
        paths = sentence @ fst
        return math.exp(-0.5 * float(pynini.shortestdistance(paths, reverse=True)[0])) if paths.num_states() else 0

    given = fst.copy().set_input_symbols(table) if by_word else fst
    assert_reweighs(lattice, lambda: lattice.intersect(given, scale=0.5), factor)


@seeds
def test_probability_entropy_and_summed_marginals(seed):
    lattice = random_lattice(seed)
    if seed % 2 and len(lattice.trellis) > 1:  # its nodes are then split
        lattice = lattice.intersect(pynini.union(*"abw ", pynini.accep("b b", weight=-1)).star)
    paths, by_path = list(full_paths(lattice)), distribution(lattice)
    for text, probability in list(summed((text, p) for _, _, text, p in paths).items())[:5]:
        assert lattice.probability(text) == pytest.approx(probability)
    assert lattice.probability("c") == 0
    assert lattice.entropy() == pytest.approx(-sum(p * math.log2(p) for p in by_path.values()), abs=1e-9)
    for by, value in {
        "form": lambda _, form: form,
        "tag": lambda tag, _: str(tag),
        "Number": lambda tag, _: number(tag),
    }.items():
        expected = summed(((at, value(tags[at], forms[at])), p) for tags, forms, _, p in paths for at in lattice.slots)
        assert lattice.marginals(by).set_index(["position", by]).probability.to_dict() == pytest.approx(dict(expected))
    for at in lattice.slots:
        shares = summed((forms[at], p) for _, forms, _, p in paths).values()
        assert lattice.entropy(at) == pytest.approx(-sum(p * math.log2(p) for p in shares), abs=1e-9)


@seeds
def test_nbest_by_tags_and_explain(seed):
    lattice = random_lattice(seed)
    paths = list(full_paths(lattice))
    expected = summed((tuple(tags[at] for at in lattice.slots), p) for tags, _, _, p in paths)
    found = lattice.nbest(1000, by="tags")
    assert {tuple(slot.tag for slot in own.slots): own.probability for own in found} == pytest.approx(dict(expected))
    assert [own.probability for own in found] == pytest.approx(sorted(expected.values(), reverse=True))
    best = max(paths, key=lambda path: path[-1])
    for row in lattice.explain().itertuples():
        own = [(forms[row.position], p) for tags, forms, _, p in paths if str(tags[row.position]) == row.tag]
        assert (row.p_tag, row.p_tag * row.p_given_tag) == pytest.approx(
            (sum(p for _, p in own), summed(own)[row.form])
        )
        assert row.viterbi == ((row.tag, row.form) == (str(best[0][row.position]), best[1][row.position]))


@pytest.mark.parametrize("seed", range(12))
def test_samples_follow_the_distribution_and_their_seed(seed):
    lattice = random_lattice(seed, length=3)
    exact, drawn = distribution(lattice), lattice.sample(3000, seed)
    keys = [(own.tags, tuple(word.form for word in own.sentence.words)) for own in drawn]
    counts = Counter(keys)
    assert all(abs(counts[key] - 3000 * p) < 3 + 4.5 * math.sqrt(3000 * p) for key, p in exact.items())
    assert [own.probability for own in drawn] == pytest.approx([exact[key] for key in keys])
    assert lattice.sample(20, seed) == lattice.sample(20, seed)


@seeds
def test_a_mixture_gives_each_part_its_share(seed):
    parts = [random_lattice(seed + 100 * own, length=3, slot_share=1) for own in range(2)]
    expected = summed(
        (key, share * p) for part, share in zip(parts, (0.2, 0.8), strict=True) for key, p in distribution(part).items()
    )
    assert distribution(mixture(parts[0].sentence, parts, [0, math.log(4)])) == pytest.approx(dict(expected))


def test_a_lattice_cant_be_changed(english):
    lattice = english.lattice("two {cat}")
    with pytest.raises(FrozenInstanceError):
        lattice.tags = ()
    with pytest.raises(TypeError):
        lattice.slots[0] = lattice.slots[1]
    for array in (lattice.trellis.nodes, lattice.trellis.edges, lattice.slots[1].probabilities):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_an_impossible_constraint_names_the_slot_and_its_choices(english):
    with pytest.raises(ConstraintError, match=r"word 1 \('cat'\) has no form 'dogs'.* are cats NOUN\|Number=Plur"):
        english.lattice("two {cat} sit").require(1, form="dogs")
    with pytest.raises(ConstraintError, match="Did you mean Tense"):
        english.lattice("they {sit} and {eat}").tie("Tens", 1, 3)


def test_two_verbs_take_one_tense(english):
    lattice = english.lattice("she {come} in and {sit} down").tie("Tense", 1, 4)
    assert lattice.require(1, "Tense=Past").best().text == "she came in and sat down"
    present = lattice.require(1, "Tense=Pres|Person=3")
    assert present.probability("she comes in and sat down") == 0
    assert present.tie("Number", 1, 4).best().text == "she comes in and sits down"


def test_the_scorer_reranks_alternative_lemmas(english):
    assert (
        english.inflect("they drove too {quick/quickly} past a {quick/quickly} dog")
        == "they drove too quickly past a quick dog"
    )
    assert set(english.lattice("a {big/large} dog").marginals("lemma").lemma) == {"big", "large"}
    assert english.inflect("open {24/7} to {km//h}") == "open 24/7 to km/h"
    with pytest.raises(InputError, match="over 128 different sentences"):
        english.lattice("{a/b} " * 8)


def test_a_user_s_own_lattice_keeps_its_costs(english):
    table = pynini.SymbolTable()
    for name in ("<eps>", "two", "{cat}", "{dog}", "sit"):
        table.add_symbol(name)

    def odds(cost):
        options = (
            pynini.accep(f"two {{{noun}}} sit", own, token_type=table) for noun, own in (("cat", 0), ("dog", cost))
        )
        shares = english.lattice(pynini.union(*options).set_output_symbols(table)).marginals("lemma").set_index("lemma")
        return shares.probability["cat"] / shares.probability["dog"]

    assert odds(2) / odds(0) == pytest.approx(math.exp(2))


def test_an_analysis_lattice_has_the_same_operations(english):
    lattice = english.analysis_lattice("I saw {x} a saw.")
    assert [own.lemma for own in lattice.best().slots][:2] == ["I", "see"]
    assert lattice.require(1, "NOUN").best().slots[1].lemma == "saw"
    assert lattice.marginals("lemma").groupby("position").probability.sum().tolist() == pytest.approx([1] * 8)
    assert len({own.tags for own in lattice.nbest(5)}) > 1
