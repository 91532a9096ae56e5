"""Lookup from arrays against composition in Pynini."""

import random
from typing import NamedTuple

import numpy as np
import pynini
import pytest

from fstmorph.fst import EPSILON_NAME, IDENTITY, UNKNOWN, Builder, Symbols, Transducer, TruncatedLookup
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.builder import COPY_ANY
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import to_fst
from fstmorph.fst.request import Request
from fstmorph.fst.trimming import trimmed
from tests.support.seeds import seeds

ALPHABET = ["a", "b", "["]
OUTSIDE_ALPHABET = ["ж", "🙂"]
TAGS = ["+Sg", "+Pl"]


class Arc(NamedTuple):
    source: int
    read: str
    written: str
    target: int
    cost: float


class Machine(NamedTuple):
    """A transducer as plain lists, from which both ours and OpenFst's are made."""

    arcs: list[Arc]
    finals: list[float]

    @staticmethod
    def of(transducer):
        names = transducer.symbols.names
        rows = zip(*(column.tolist() for column in transducer.arcs.columns()), strict=True)
        arcs = [Arc(source, names[read], names[written], target, cost) for source, read, written, target, cost in rows]
        return Machine(arcs, transducer.arcs.finals.tolist())

    def alphabet(self):
        return {arc.read for arc in self.arcs} | {arc.written for arc in self.arcs}

    def inverted(self):
        return Machine([arc._replace(read=arc.written, written=arc.read) for arc in self.arcs], self.finals)

    def transducer(self):
        symbols = Symbols(self.alphabet())
        labels = symbols.labels
        rows = [(arc.source, labels[arc.read], labels[arc.written], arc.target, arc.cost) for arc in self.arcs]
        columns = map(np.array, zip(*rows, strict=True))
        return Transducer(symbols, Arcs.sorted(*columns, np.array(self.finals)))

    def closed_over(self, query):
        """Return the machine with its open symbols spelled out over the query's unknown characters."""
        unknown_characters = [symbol for symbol in sorted(set(query) - self.alphabet()) if len(symbol) == 1]
        arcs = []
        for arc in self.arcs:
            for read in unknown_characters if arc.read in (IDENTITY, UNKNOWN) else [arc.read]:
                written = {IDENTITY: read, UNKNOWN: "?"}.get(arc.written, arc.written)
                arcs.append(arc._replace(read=read, written=written))
        return Machine(arcs, self.finals)

    def fst(self, labels):
        fst = pynini.Fst()
        fst.add_states(len(self.finals))
        fst.set_start(0)
        for state, weight in enumerate(self.finals):
            if weight < np.inf:
                fst.set_final(state, weight)
        for arc in self.arcs:
            fst.add_arc(arc.source, pynini.Arc(labels[arc.read], labels[arc.written], arc.cost, arc.target))
        return fst


def costs_by_composition(machine, query):
    """Return each output's least cost, by OpenFst."""
    closed = machine.closed_over(query)
    query_arcs = [Arc(position, symbol, symbol, position + 1, 0) for position, symbol in enumerate(query)]
    acceptor = Machine(query_arcs, [np.inf] * len(query) + [0.0])
    names = sorted({EPSILON_NAME, *query, *closed.alphabet()})  # epsilon is the empty string, and so gets the label 0
    labels = {name: label for label, name in enumerate(names)}

    least_costs = {}
    paths = pynini.compose(acceptor.fst(labels), closed.fst(labels)).paths()
    while not paths.done():
        output = "".join(names[label] for label in paths.olabels())
        least_costs[output] = min(float(paths.weight()), least_costs.get(output, np.inf))
        paths.next()
    return least_costs


def costs_by_lookup(transducer, query):
    return {path.output: path.cost for path in transducer.apply(query)}


def paths_with_any_tag(transducer, lemma, tags):
    """Return the paths that read the lemma's characters and at least one of the tags."""
    symbols = transducer.symbols
    free = symbols.mask(tags)[: symbols.first_character]
    result = transducer.search(Request(symbols.encode(lemma), free, needs_free=True))
    assert not result.truncated
    return result.paths


def random_machine(rng):
    """Return a machine whose cycles always read a character and write one, so that no query has endless answers."""
    state_count = rng.randint(2, 5)
    last_state = state_count - 1
    arcs = [Arc(last_state, symbol, symbol, last_state, 0.25) for symbol in ALPHABET]
    for _ in range(rng.randint(6, 20)):
        source, target = sorted(rng.choices(range(state_count), k=2))
        symbols = [*ALPHABET, UNKNOWN]
        if source < target:
            symbols += [EPSILON_NAME, EPSILON_NAME, *TAGS]
        pair = (IDENTITY, IDENTITY) if rng.random() < 0.15 else (rng.choice(symbols), rng.choice(symbols))
        arcs.append(Arc(source, *pair, target, rng.randint(-4, 16) / 8))
    finals = [rng.choice([np.inf, 0.5]) for _ in range(last_state)]
    return Machine(arcs, [*finals, 0.0])


@seeds(60)
def test_lookup_equals_composition_in_both_directions(seed):
    rng = random.Random(seed)
    machine = random_machine(rng)
    transducer = machine.transducer()
    through_openfst = Transducer.from_fst(transducer.to_fst(), transducer.symbols)
    for _ in range(20):
        query = rng.choices(ALPHABET * 2 + OUTSIDE_ALPHABET + TAGS, k=rng.randint(0, 4))
        costs = costs_by_lookup(transducer, query)
        assert costs == pytest.approx(costs_by_composition(machine, query))
        assert costs_by_lookup(through_openfst, query) == costs
        inverse_costs = costs_by_lookup(transducer.inverse, query)
        assert inverse_costs == pytest.approx(costs_by_composition(machine.inverted(), query))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lexicon", "analogy", "guesser"])
def test_learned_generators_equal_composition(toy_model, name):
    transducer = toy_model.morphology.transducers[f"{name}-generator"]
    machine = Machine.of(transducer)
    tags = transducer.symbols.multicharacter
    for lemma in ("mus", "dua", "batak", "жkek", "a[b"):
        expected = {}
        for tag in tags:
            for output, cost in costs_by_composition(machine, [*lemma, tag]).items():
                expected[tag, output] = cost
        costs = {(path.free, path.output): path.cost for path in paths_with_any_tag(transducer, lemma, tags)}
        assert costs == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "word"), [("lexicon", "mys"), ("guesser", "bhataklar"), ("guesser", "жkekler")])
def test_learned_analyzers_equal_composition(toy_model, name, word):
    transducer = toy_model.morphology.transducers[f"{name}-analyzer"]
    expected = costs_by_composition(Machine.of(transducer), word)
    assert expected
    assert costs_by_lookup(transducer, list(word)) == pytest.approx(expected, abs=1e-4)


def plural_rule():
    builder = Builder()
    builder.arc(builder.START, COPY_ANY, builder.START)
    builder.arc(builder.START, ("+Pl", "s"), builder.FINAL, 1.5)
    return builder.build()


@pytest.mark.parametrize("word", ["cat", "bus", "[97]", "C:\\new", "C#", "a\0b", "жук", "🙂", "ice cream", "<eps>"])
def test_any_text_is_copied_as_text(word):
    assert costs_by_lookup(plural_rule(), f"{word}+Pl") == {f"{word}s": 1.5}
    assert costs_by_lookup(plural_rule().inverse, f"{word}s") == {f"{word}+Pl": 1.5}


def test_a_lemma_that_spells_a_tag_is_text():
    assert [path.output for path in paths_with_any_tag(plural_rule(), "a+Pl", ["+Pl"])] == ["a+Pls"]


def test_pairs_stay_distinct_when_a_null_character_changes_sides():
    machine = Machine([Arc(0, "\0", EPSILON_NAME, 1, 0.0), Arc(0, EPSILON_NAME, "\0", 1, 1.0)], [np.inf, 0.0])
    assert machine.transducer().pairs() == [("\0", ""), ("", "\0")]


def test_endless_answers_are_cut_off_with_a_warning():
    deleting = Machine([Arc(0, "a", EPSILON_NAME, 0, 1.0), Arc(0, "b", "b", 1, 0.0)], [np.inf, 0.0]).transducer()
    with pytest.warns(TruncatedLookup):
        assert costs_by_lookup(deleting.inverse, "b") == {"b": 0.0, "ab": 1.0}


def forking_arcs(state):
    """Return a loop that reads each `a` in two ways, so that the paths double with each."""
    return [Arc(state, "a", "a", state, 0.0), Arc(state, "a", "b", state, 0.0)]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_dead_end_with_countless_paths_hides_no_answer(order):
    dead, live = order
    arcs = [Arc(0, "a", "a", dead, 0.0), *forking_arcs(dead), Arc(dead, "b", "b", 3, 0.0)]
    arcs += [Arc(0, "a", "a", live, 0.0), Arc(live, "a", "a", live, 0.0), Arc(live, "[", "[", 3, 0.0)]
    transducer = Machine(arcs, [np.inf, np.inf, np.inf, 0.0]).transducer()
    result = transducer.search(Request(transducer.symbols.encode("a" * 200 + "[")))
    assert [path.output for path in result.paths] == ["a" * 200 + "["]
    assert not result.truncated


@pytest.mark.parametrize("required", ["A", "B"])
def test_a_dead_end_under_one_flag_is_entered_again_under_another(required):
    flags = ["@P.F.A@", "@P.F.B@"]
    last = f"@R.F.{required}@"
    arcs = [*(Arc(0, flag, flag, 1, 0.0) for flag in flags), Arc(1, "a", "a", 1, 0.0), Arc(1, last, last, 2, 0.0)]
    assert costs_by_lookup(Machine(arcs, [np.inf, np.inf, 0.0]).transducer(), "a" * 100) == {"a" * 100: 0.0}


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_dead_end_with_no_free_symbol_left_is_entered_again_with_one(order):
    tagged, untagged = order
    arcs = [Arc(0, EPSILON_NAME, EPSILON_NAME, state, 0.0) for state in order]
    arcs += [Arc(tagged, "+Sg", "b", 3, 0.0), Arc(untagged, EPSILON_NAME, EPSILON_NAME, 3, 0.0)]
    arcs += [Arc(3, "a", "a", 3, 0.0), Arc(3, "+Pl", "[", 4, 0.0)]
    transducer = Machine(arcs, [np.inf] * 4 + [0.0]).transducer()
    symbols = transducer.symbols
    request = Request(symbols.encode("a" * 100), symbols.mask(TAGS)[: symbols.first_character], most_free=1)
    assert [path.output for path in transducer.search(request).paths] == ["a" * 100 + "["]


@seeds(40)
def test_the_first_queries_get_the_same_with_no_lookahead(seed, monkeypatch):
    rng = random.Random(seed)
    machine = random_machine(rng)
    if seed % 2:  # a cycle that reads nothing, for searches that are cut
        machine.arcs.append(Arc(rng.randrange(len(machine.finals)), EPSILON_NAME, "a", 0, 1.0))
    queries = [rng.choices(ALPHABET, k=rng.randint(0, 3)) for _ in range(10)]

    def results(arcs_per_blind_query):
        monkeypatch.setattr("fstmorph.fst.transducer.ARCS_PER_BLIND_QUERY", arcs_per_blind_query)
        for query in queries:
            transducer = machine.transducer()
            symbols = transducer.symbols
            request = Request(symbols.encode(query), most_paths=20)
            yield transducer.search(request)
            free = symbols.mask(TAGS)[: symbols.first_character]
            yield transducer.search(request._replace(free=free, needs_free=True, echo=True))

    assert list(results(1)) == list(results(10**9))


def test_arcs_that_point_nowhere_are_refused():
    with pytest.raises(ValueError, match="don't exist"):
        Machine([Arc(0, "a", "a", 7, 0.0)], [0.0]).transducer()


@pytest.mark.parametrize("machine_count", [150, pytest.param(3000, marks=pytest.mark.slow)])
def test_merging_states_keeps_the_language_of_a_nondeterministic_machine(machine_count):
    states_saved = 0
    for seed in range(machine_count):
        rng = np.random.default_rng(seed)
        state_count = rng.integers(3, 14)
        arc_count = 2 * state_count
        sources, targets = rng.integers(0, state_count, (2, arc_count))
        labels = rng.integers(1, 3, arc_count)
        finals = np.where(rng.random(state_count) < 0.2, 0, np.inf)
        arcs = Arcs.sorted(sources, labels, labels, targets, np.zeros(arc_count), finals)
        smaller = merged(arcs)
        states_saved += state_count - len(smaller.finals)
        before = pynini.determinize(to_fst(arcs).connect())
        after = pynini.determinize(to_fst(smaller).connect())
        assert pynini.equivalent(before, after), seed
    assert states_saved > machine_count / 3


def test_merging_and_trimming_leave_as_many_states_as_openfst_does():
    """The machines are deterministic, with a part that has no cycles before one that has."""
    for seed in range(300):
        rng = np.random.default_rng(seed)
        state_count = rng.integers(3, 14)
        sources, labels = np.nonzero(rng.random((state_count, 2)) < 0.8)
        lowest_targets = np.minimum(sources + 1, state_count * 2 // 3)
        targets = rng.integers(lowest_targets, state_count)
        finals = np.where(rng.random(state_count) < 0.5, 0, np.inf)
        arcs = Arcs.sorted(sources, labels + 1, labels + 1, targets, np.zeros(len(sources)), finals)
        assert len(trimmed(arcs).finals) == max(1, to_fst(arcs).connect().num_states()), seed
        assert len(merged(trimmed(arcs)).finals) == max(1, to_fst(arcs).connect().minimize().num_states()), seed


def test_arcs_are_sorted_by_source_input_output_and_target_and_ties_keep_their_order():
    columns = np.random.default_rng(0).integers(0, 4, (4, 500))
    arcs = Arcs.sorted(*columns, np.arange(500), np.zeros(4))
    assert list(zip(*arcs.columns(), strict=True)) == sorted(zip(*columns, range(500), strict=True))
