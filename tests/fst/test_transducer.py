"""Lookup from arrays against composition in Pynini."""

import random

import numpy as np
import pynini
import pytest

from fstmorph.fst import EPSILON, IDENTITY, UNKNOWN, Builder, Symbols, Transducer, TruncatedLookup
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.builder import COPY_ANY
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import to_fst

ALPHABET, OUTSIDE, TAGS = ["a", "b", "["], ["ж", "🙂"], ["+Sg", "+Pl"]


def composed(arcs, finals, query):
    """Each output's least cost, by OpenFst, with the open symbols spelled out over the query's characters."""
    labels = {EPSILON: 0}

    def label(symbol):
        return labels.setdefault(symbol, len(labels))

    known = {symbol for _, pair, _, _ in arcs for symbol in pair}
    machine = pynini.Fst()
    machine.add_states(len(finals))
    machine.set_start(0)
    for state, weight in enumerate(finals):
        if weight < np.inf:
            machine.set_final(state, weight)
    for source, (read, written), target, cost in arcs:
        for symbol in sorted(set(query) - known) if read in (IDENTITY, UNKNOWN) else [read]:
            if len(symbol) == 1 or symbol == read:
                output = {IDENTITY: symbol, UNKNOWN: "?"}.get(written, written)
                machine.add_arc(source, pynini.Arc(label(symbol), label(output), cost, target))
    text = pynini.Fst()
    text.add_states(len(query) + 1)
    text.set_start(0).set_final(len(query))
    for state, symbol in enumerate(query):
        text.add_arc(state, pynini.Arc(label(symbol), label(symbol), 0, state + 1))
    names, cheapest = list(labels), {}
    paths = pynini.compose(text, machine).paths()
    while not paths.done():
        output = "".join(names[number] for number in paths.olabels())
        cheapest[output] = min(float(paths.weight()), cheapest.get(output, np.inf))
        paths.next()
    return cheapest


def random_arcs(rng):
    """Cycles always read a character and write one, so that both directions have finitely many answers."""
    states = rng.randint(2, 5)
    arcs = [(states - 1, (symbol, symbol), states - 1, 0.25) for symbol in ALPHABET]
    for _ in range(rng.randint(6, 20)):
        source, target = sorted(rng.choices(range(states), k=2))
        symbols = [*ALPHABET, UNKNOWN, *([EPSILON, EPSILON, *TAGS] if source < target else [])]
        pair = (IDENTITY, IDENTITY) if rng.random() < 0.15 else (rng.choice(symbols), rng.choice(symbols))
        arcs.append((source, pair, target, rng.randint(-4, 16) / 8))
    return arcs, [*(rng.choice([np.inf, 0.5]) for _ in range(states - 1)), 0.0]


def transducer_of(arcs, finals):
    symbols = Symbols(symbol for _, pair, _, _ in arcs for symbol in pair)
    rows = [(s, symbols.labels[read], symbols.labels[written], t, cost) for s, (read, written), t, cost in arcs]
    return Transducer(symbols, Arcs.sorted(*map(np.array, zip(*rows, strict=True)), np.array(finals)))


def arcs_of(transducer):
    names, arcs = transducer.symbols.names, transducer.arcs
    columns = (column.tolist() for column in (arcs.sources(), arcs.inputs, arcs.outputs, arcs.targets, arcs.weights))
    return [(s, (names[i], names[o]), t, w) for s, i, o, t, w in zip(*columns, strict=True)], arcs.finals.tolist()


def answers(transducer, query):
    return {path.output: path.cost for path in transducer.apply(query)}


@pytest.mark.parametrize("seed", range(60))
def test_lookup_equals_composition_in_both_directions(seed):
    rng = random.Random(seed)
    arcs, finals = random_arcs(rng)
    transducer = transducer_of(arcs, finals)
    inverted = [(source, pair[::-1], target, cost) for source, pair, target, cost in arcs]
    through_openfst = Transducer.from_fst(transducer.to_fst(), transducer.symbols)
    for _ in range(20):
        query = rng.choices(ALPHABET * 2 + OUTSIDE + TAGS, k=rng.randint(0, 4))
        assert answers(transducer, query) == pytest.approx(composed(arcs, finals, query))
        assert answers(through_openfst, query) == answers(transducer, query)
        assert answers(transducer.inverse, query) == pytest.approx(composed(inverted, finals, query))


@pytest.mark.parametrize("name", ["lexicon", "analogy", "guesser"])
def test_learned_generators_equal_composition(toy_model, name):
    transducer = toy_model.morphology.transducers[f"{name}-generator"]
    tags = transducer.symbols.multicharacter
    for lemma in ("mus", "dua", "batak", "жkek", "a[b"):
        expected = {
            (tag, output): cost
            for tag in tags
            for output, cost in composed(*arcs_of(transducer), [*lemma, tag]).items()
        }
        found = {(path.free, path.output): path.cost for path in transducer.expand(lemma, tags)}
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "word"), [("lexicon", "mys"), ("guesser", "bhataklar"), ("guesser", "жkekler")])
def test_learned_analyzers_equal_composition(toy_model, name, word):
    transducer = toy_model.morphology.transducers[f"{name}-analyzer"]
    expected = composed(*arcs_of(transducer), word)
    assert expected
    assert answers(transducer, list(word)) == pytest.approx(expected, abs=1e-4)


def plural_rule():
    builder = Builder()
    builder.arc(builder.START, COPY_ANY, builder.START)
    builder.arc(builder.START, ("+Pl", "s"), builder.FINAL, 1.5)
    return builder.build()


@pytest.mark.parametrize("word", ["cat", "bus", "[97]", "C:\\new", "C#", "a\0b", "жук", "🙂", "ice cream", "<eps>"])
def test_any_text_is_copied_as_text(word):
    assert answers(plural_rule(), f"{word}+Pl") == {f"{word}s": 1.5}
    assert answers(plural_rule().inverse, f"{word}s") == {f"{word}+Pl": 1.5}


def test_a_lemma_that_spells_a_tag_is_text():
    assert [path.output for path in plural_rule().expand("a+Pl", ["+Pl"])] == ["a+Pls"]


def test_endless_answers_are_cut_off_with_a_warning():
    deleting = transducer_of([(0, ("a", EPSILON), 0, 1.0), (0, ("b", "b"), 1, 0.0)], [np.inf, 0.0])
    with pytest.warns(TruncatedLookup):
        assert answers(deleting.inverse, "b") == {"b": 0.0, "ab": 1.0}


def test_arcs_that_point_nowhere_are_refused():
    with pytest.raises(ValueError, match="don't exist"):
        transducer_of([(0, ("a", "a"), 7, 0.0)], [0.0])


def test_merging_states_keeps_the_language_of_a_nondeterministic_machine():
    saved = 0
    for seed in range(3000):
        rng = np.random.default_rng(seed)
        states = rng.integers(3, 14)
        sources, targets = rng.integers(0, states, (2, 2 * states))
        labels, finals = rng.integers(1, 3, 2 * states), np.where(rng.random(states) < 0.2, 0, np.inf)
        arcs = Arcs.sorted(sources, labels, labels, targets, np.zeros(2 * states), finals)
        smaller = merged(arcs)
        saved += states - len(smaller.finals)
        assert pynini.equivalent(*(pynini.determinize(to_fst(own).connect()) for own in (arcs, smaller))), seed
    assert saved > 1000
