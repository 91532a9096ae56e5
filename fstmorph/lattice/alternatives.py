"""The places where a sentence may go one of several ways: `{big/large}`, or a choice of paths in a user's FST.

Both become forks. `a {big/large} dog` has one fork, at position 1, with the branches `{big}` and `{large}`.
A fork's branches all have the same number of words, so that each position means one place in the sentence.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import NamedTuple

from fstmorph.fst.openfst import Fst, import_pynini, plain_name
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_ALTERNATIVES
from fstmorph.text.sentence import Sentence, Word


class Branch(NamedTuple):
    """One way through a fork."""

    words: tuple[Word, ...]
    cost: float = 0.0


class Fork(NamedTuple):
    """The ways to fill the positions from `start` on."""

    start: int
    branches: Sequence[Branch]

    @property
    def stop(self) -> int:
        return self.start + len(self.branches[0].words)


def forks_of(sentence: Sentence) -> list[Fork]:
    """Return a fork for each slot that offers several lemmas."""
    return [
        Fork(position, [Branch((variant,)) for variant in _variants_of(word)])
        for position, word in enumerate(sentence.words)
        if word.alternatives
    ]


def _variants_of(word: Word) -> list[Word]:
    return [replace(word, lemma=lemma, alternatives=()) for lemma in word.alternatives] or [word]


def read_fst(fst: Fst, words_of: Callable[[str], Sequence[Word]]) -> tuple[Sentence, list[Fork]]:
    """Return the first sentence of an acyclic FST, and its forks. `words_of` gives the words for an output symbol."""
    words: list[Word] = []
    forks = []
    for paths in _paths_between_junctions(fst):
        branches = list(islice(_branches(paths, words_of), MAX_ALTERNATIVES + 1))
        if len(branches) > MAX_ALTERNATIVES:
            problem = f"the lattice has over {MAX_ALTERNATIVES} paths between two states that all its paths go through."
            raise InputError(f"{problem} Minimize it, or prune it.")
        if len({len(branch.words) for branch in branches}) > 1:
            raise InputError(
                "the paths differ in their number of words, and the scorer can only compare those that don't."
            )
        if len(branches) > 1 and branches[0].words:
            forks.append(Fork(len(words), branches))
        words += branches[0].words
    if not words:
        raise InputError("a lattice needs a sentence with words in it.")
    words[-1] = replace(words[-1], space_after="")
    return Sentence(tuple(words), typed=True), forks


class _Path(NamedTuple):
    symbols: tuple[str, ...]
    cost: float


def _branches(paths: Iterator[_Path], words_of: Callable[[str], Sequence[Word]]) -> Iterator[Branch]:
    """Yield a branch for each path, and for each way to pick among the lemmas of its slots."""
    for path in paths:
        words = [replace(word, space_after=" ") for symbol in path.symbols for word in words_of(symbol)]
        for variants in product(*map(_variants_of, words)):
            yield Branch(variants, path.cost)


def _paths_between_junctions(fst: Fst) -> Iterator[Iterator[_Path]]:
    """Cut an FST at the states that all its paths go through, and yield the paths of each stretch."""
    pynini = import_pynini()
    symbols = fst.output_symbols() or fst.input_symbols()
    fst = pynini.Fst.from_pywrapfst(fst).connect()
    if symbols is None or not fst.num_states() or fst.properties(pynini.CYCLIC, True) == pynini.CYCLIC:
        raise InputError("a lattice needs a symbol table of words and slots, at least one path, and no cycle.")
    fst.topsort()

    # Each final state gets a step to one more state, the end.
    end = fst.num_states()
    steps: list[list[tuple[int, _Path]]] = []
    for state in range(end):
        steps.append([])
        if (final_cost := float(fst.final(state))) < math.inf:
            steps[state].append((end, _Path((), final_cost)))
        for arc in fst.arcs(state):
            written = (plain_name(symbols.find(arc.olabel)),) if arc.olabel else ()
            steps[state].append((arc.nextstate, _Path(written, float(arc.weight))))

    # In topological order, a state is a junction if no step leaps over it.
    junctions = []
    farthest = 0
    for state in range(end):
        if farthest == state:
            junctions.append(state)
        farthest = max(farthest, *(target for target, _ in steps[state]))
    for start, stop in pairwise([*junctions, end]):
        yield _paths(steps, start, stop)


def _paths(steps: Sequence[Sequence[tuple[int, _Path]]], start: int, stop: int) -> Iterator[_Path]:
    """Yield the paths from one junction to the next, in the order of the arcs."""
    stack = [(start, _Path((), 0.0))]
    while stack:
        state, path = stack.pop()
        if state == stop:
            yield path
            continue
        for target, step in reversed(steps[state]):
            stack.append((target, _Path(path.symbols + step.symbols, path.cost + step.cost)))
