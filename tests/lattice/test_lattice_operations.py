"""What narrows, reweighs and summarizes a lattice, against brute-force enumeration."""

import itertools
import math
from collections import Counter
from dataclasses import FrozenInstanceError

import numpy as np
import pynini
import pytest

from fstmorph import ConstraintError, InputError
from fstmorph.lattice.mixture import mixture
from tests.support.lattices import (
    FORMS,
    PLAIN_WORD,
    form_marginals,
    full_paths,
    lattice_seeds,
    likeliest,
    random_lattice,
    summed,
    summed_at,
    summed_by,
)
from tests.support.seeds import seeds


def distribution(lattice):
    """Return the probability of each sequence of tags and forms."""
    return summed_by(full_paths(lattice), lambda path: (path.tags, path.forms))


def assert_reweighs(lattice, operation, factor_of):
    """Check that `operation()` multiplies each path by `factor_of(path)`, and leaves the lattice as it was.

    A factor of True keeps a path, and False drops it. If none is left, the operation must refuse.
    """
    before = distribution(lattice)
    weighed = []
    for path in full_paths(lattice):
        factor = float(factor_of(path))
        if factor:
            weighed.append(((path.tags, path.forms), path.probability * factor))
    if not weighed:
        with pytest.raises(ConstraintError, match="likeliest are"):
            operation()
        return
    weights = summed(weighed)
    total = sum(weights.values())
    expected = {key: weight / total for key, weight in weights.items()}
    assert distribution(operation()) == pytest.approx(expected, abs=1e-5)
    assert distribution(lattice) == before


def number_of(tag):
    return tag.features[0].removeprefix("Number=")


def entropy_in_bits(probabilities):
    return -sum(probability * math.log2(probability) for probability in probabilities)


@lattice_seeds
def test_require_and_forbid(seed):
    lattice = random_lattice(seed)
    position = seed % len(lattice.trellis)
    form = FORMS[seed % len(FORMS)]
    assert_reweighs(lattice, lambda: lattice.require(position, form=form), lambda path: path.forms[position] == form)
    assert_reweighs(lattice, lambda: lattice.forbid(position, "VERB"), lambda path: path.tags[position].pos != "VERB")
    assert_reweighs(
        lattice,
        lambda: lattice.forbid(position, "Number=Plur", form=form),
        lambda path: (number_of(path.tags[position]), path.forms[position]) != ("Plur", form),
    )


@lattice_seeds
def test_tie(seed):
    lattice = random_lattice(seed, length=4)
    tied = [(0, 3), (1, 2), (0, 1, 3)][seed % 3]

    def has_one_number(path):
        return len({number_of(path.tags[position]) for position in tied}) == 1

    assert_reweighs(lattice, lambda: lattice.tie("Number", *tied), has_one_number)


@lattice_seeds
def test_prune(seed):
    lattice = random_lattice(seed)
    least = [0.05, 0.2, 1][seed % 3]
    paths = full_paths(lattice)
    positions = range(len(lattice.trellis))
    marginals = summed_at(paths, positions, lambda position, tag, form: (position, tag, form))

    def choices_of(path):
        return set(zip(positions, path.tags, path.forms, strict=True))

    kept = {choice for choice, probability in marginals.items() if probability >= least} | choices_of(likeliest(paths))
    assert_reweighs(lattice, lambda: lattice.prune(least), lambda path: choices_of(path) <= kept)


def random_fst(seed, labels, arc_type):
    """Return an acceptor of three states that isn't deterministic, and backs off by epsilon arcs."""
    rng = np.random.default_rng(seed)
    fst = pynini.Fst(arc_type)
    fst.add_states(3)
    fst.set_start(0).set_final(0, rng.uniform()).set_final(2)
    arcs = []
    for source in (0, 0, 1, 2):
        for label in labels:
            if rng.random() < 0.7:
                arcs.append((source, label, rng.integers(3)))
    epsilon_arcs = [(2, 0, 1), (1, 0, 0)]
    for source, label, target in arcs + epsilon_arcs:
        fst.add_arc(source, pynini.Arc(label, label, pynini.Weight(fst.weight_type(), rng.uniform(0, 2)), target))
    return fst


@seeds(60, quick=4)  # the first four have each arc type with each kind of token
def test_intersect_equals_composing_each_sentence(seed):
    lattice = random_lattice(seed)
    arc_type = "log" if seed % 2 else "standard"
    reads_words = seed % 4 < 2
    symbols = pynini.SymbolTable()
    for name in ("<eps>", PLAIN_WORD, *FORMS):
        symbols.add_symbol(name)
    fst = random_fst(seed, range(1, symbols.num_symbols()) if reads_words else b"abw ", arc_type)
    scale = 0.5

    def factor_of(path):
        if reads_words:
            sentence = pynini.accep(" ".join(path.forms), token_type=symbols, arc_type=arc_type)
        else:
            sentence = pynini.accep(path.text, token_type="byte", arc_type=arc_type)
        accepted = sentence @ fst
        if not accepted.num_states():
            return 0
        cost = float(pynini.shortestdistance(accepted, reverse=True)[0])
        return math.exp(-scale * cost)

    given = fst.copy().set_input_symbols(symbols) if reads_words else fst
    assert_reweighs(lattice, lambda: lattice.intersect(given, scale=scale), factor_of)


@lattice_seeds
def test_probability_entropy_and_summed_marginals(seed):
    lattice = random_lattice(seed)
    if seed % 2 and len(lattice.trellis) > 1:  # its nodes are then split
        lattice = lattice.intersect(pynini.union(*"abw ", pynini.accep("b b", weight=-1)).star)
    paths = full_paths(lattice)
    by_text = summed_by(paths, lambda path: path.text)
    for text in list(by_text)[:5]:
        assert lattice.probability(text) == pytest.approx(by_text[text])
    assert lattice.probability("c") == 0

    assert lattice.entropy() == pytest.approx(entropy_in_bits(distribution(lattice).values()), abs=1e-9)
    for position in lattice.slots:
        expected = entropy_in_bits(form_marginals(paths, position).values())
        assert lattice.entropy(position) == pytest.approx(expected, abs=1e-9)

    keys = {
        "form": lambda position, tag, form: (position, form),
        "tag": lambda position, tag, form: (position, str(tag)),
        "Number": lambda position, tag, form: (position, number_of(tag)),
    }
    for by, key_of in keys.items():
        marginals = lattice.marginals(by).set_index(["position", by]).probability.to_dict()
        assert marginals == pytest.approx(summed_at(paths, lattice.slots, key_of))


@lattice_seeds
def test_nbest_by_tags_and_explain(seed):
    lattice = random_lattice(seed)
    paths = full_paths(lattice)
    expected = summed_by(paths, lambda path: tuple(path.tags[position] for position in lattice.slots))
    hypotheses = lattice.nbest(1000, by="tags")
    by_tags = {tuple(slot.tag for slot in hypothesis.slots): hypothesis.probability for hypothesis in hypotheses}
    assert by_tags == pytest.approx(expected)
    probabilities = [hypothesis.probability for hypothesis in hypotheses]
    assert probabilities == pytest.approx(sorted(expected.values(), reverse=True))

    best = likeliest(paths)
    for row in lattice.explain().itertuples():
        with_tag = [path for path in paths if str(path.tags[row.position]) == row.tag]
        assert row.p_tag == pytest.approx(sum(path.probability for path in with_tag))
        assert row.p_tag * row.p_given_tag == pytest.approx(form_marginals(with_tag, row.position)[row.form])
        assert row.viterbi == (row.tag == str(best.tags[row.position]) and row.form == best.forms[row.position])


@seeds(12)
def test_samples_follow_the_distribution_and_their_seed(seed):
    lattice = random_lattice(seed, length=3)
    exact = distribution(lattice)
    samples = lattice.sample(3000, seed)
    keys = [(sample.tags, tuple(word.form for word in sample.sentence.words)) for sample in samples]
    counts = Counter(keys)
    for key, probability in exact.items():
        expected_count = 3000 * probability
        assert abs(counts[key] - expected_count) < 3 + 4.5 * math.sqrt(expected_count)
    assert [sample.probability for sample in samples] == pytest.approx([exact[key] for key in keys])
    assert lattice.sample(20, seed) == lattice.sample(20, seed)


@lattice_seeds
def test_a_mixture_gives_each_part_its_share(seed):
    parts = [random_lattice(part_seed, length=3, slot_share=1) for part_seed in (seed, seed + 100)]
    weighed = []
    for part, share in zip(parts, (0.2, 0.8), strict=True):
        weighed += [(key, share * probability) for key, probability in distribution(part).items()]
    assert distribution(mixture(parts[0].sentence, parts, [0, math.log(4)])) == pytest.approx(summed(weighed))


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
    with pytest.raises(InputError, match="a slot has over 128 alternatives"):
        english.lattice("{" + "/".join(f"w{number}" for number in range(129)) + "}")


def test_a_user_s_lattice_keeps_its_costs(english):
    symbols = pynini.SymbolTable()
    for name in ("<eps>", "two", "{cat}", "{dog}", "sit"):
        symbols.add_symbol(name)

    def odds(dog_cost):
        cat = pynini.accep("two {cat} sit", 0, token_type=symbols)
        dog = pynini.accep("two {dog} sit", dog_cost, token_type=symbols)
        lattice = english.lattice(pynini.union(cat, dog).set_output_symbols(symbols))
        probabilities = lattice.marginals("lemma").set_index("lemma").probability
        return probabilities["cat"] / probabilities["dog"]

    assert odds(2) / odds(0) == pytest.approx(math.exp(2))


def test_an_analysis_lattice_has_the_same_operations(english):
    lattice = english.analysis_lattice("I saw {x} a saw.")
    assert [slot.lemma for slot in lattice.best().slots][:2] == ["I", "see"]
    assert lattice.require(1, "NOUN").best().slots[1].lemma == "saw"
    assert lattice.marginals("lemma").groupby("position").probability.sum().tolist() == pytest.approx([1] * 8)
    assert len({analysis.tags for analysis in lattice.nbest(5)}) > 1


@seeds(10)
def test_favouring_multiplies_each_text_s_probability(seed):
    lattice, rng = random_lattice(seed, length=3, slot_share=1), np.random.default_rng(seed)
    gains = {at: rng.normal(0, 2, len(slot.forms)) for at, slot in lattice.slots.items()}

    def by_columns(weighed):
        for columns in itertools.product(*(range(len(gain)) for gain in gains.values())):
            scores = np.concatenate([weighed.slots[at].probabilities[:, column] for at, column in enumerate(columns)])
            with np.errstate(divide="ignore"):
                yield np.exp(weighed.trellis.plus(np.log(scores)).log_partition - weighed.trellis.log_partition)

    expected = np.array(list(by_columns(lattice))) * np.exp(
        [sum(chosen) for chosen in itertools.product(*gains.values())]
    )
    assert list(by_columns(lattice.reweighed(gains))) == pytest.approx(expected / expected.sum())
