"""The learned guesser in a shape that a large complement can be composed with.

As it is learned, the guesser writes an ending and only then reads the tag. Composed with a lexicon's complement, it
would try every ending of every tag after each letter. So the tag is moved ahead of the ending.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.exporting.operations import smaller, without
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.trimming import trimmed
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_MULTICHARACTER
from fstmorph.grammar.calculus.net import filtered
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.runtime.kernels import Bools


class _Ending(NamedTuple):
    """What is left of a path once it has read the whole lemma."""

    tag: int
    letters: tuple[int, ...]  # those that it has yet to write


class _WeightedArc(NamedTuple):
    source: int
    read: int
    written: int
    target: int
    cost: float


def guesser_branches(guesser: Arcs, pos_by_tag: Mapping[int, str]) -> Iterator[Arcs]:
    """Yield machines whose union is the generating guesser, given the part of speech of each tag's label.

    Each has tags of one part of speech, and so need only avoid the lexicon's lemmas of that.
    """
    guesser = _with_tags_before_endings(guesser)
    first_arc_count = guesser.starts[1]
    numbers = np.arange(len(guesser.inputs))
    for first_arc in range(first_arc_count):
        branch = trimmed(filtered(guesser, (numbers == first_arc) | (numbers >= first_arc_count)))
        tags = pos_by_tag.keys() & branch.inputs.tolist()
        for pos in sorted({pos_by_tag[tag] for tag in tags}):
            yield smaller(without(branch, [tag for tag in tags if pos_by_tag[tag] != pos]))


def _with_tags_before_endings(arcs: Arcs) -> Arcs:
    """Return the same guesser, but reading the tag straight after the lemma's last letter."""
    reads_tag = arcs.inputs >= FIRST_MULTICHARACTER
    reads_letter = ~reads_tag & (arcs.inputs != EPSILON_LABEL)
    finder = _EndingFinder(arcs, ~reads_letter)
    writer = _EndingWriter(final_state=int(arcs.finals.argmin()), first_new_state=len(arcs.finals))
    for state in np.unique(arcs.targets[reads_letter]).tolist():
        for ending, cost in finder.endings(state).items():
            writer.add(state, ending, cost)

    kept = [column[~reads_tag] for column in arcs.columns()]
    added = [np.array(column) for column in zip(*writer.arcs, strict=True)]
    finals = np.concatenate([arcs.finals, np.full(writer.new_state_count, np.inf)])
    return trimmed(joined_arcs([kept, added], finals))


class _EndingFinder:
    """Follows the arcs that read no letter, up to one that reads a tag."""

    def __init__(self, arcs: Arcs, reads_no_letter: Bools) -> None:
        self._arcs_by_source: defaultdict[int, list[_WeightedArc]] = defaultdict(list)
        columns = [column[reads_no_letter].tolist() for column in arcs.columns()]
        for arc in map(_WeightedArc, *columns):
            self._arcs_by_source[arc.source].append(arc)
        self.endings = cache(self._find_endings)

    def _find_endings(self, state: int) -> dict[_Ending, float]:
        """Return the least cost of each ending that can follow a state."""
        costs: dict[_Ending, float] = {}
        for arc in self._arcs_by_source[state]:
            endings_after = self.endings(arc.target) if arc.read == EPSILON_LABEL else {_Ending(arc.read, ()): 0.0}
            for ending, cost_after in endings_after.items():
                if arc.written != EPSILON_LABEL:
                    ending = _Ending(ending.tag, (arc.written, *ending.letters))
                costs[ending] = min(arc.cost + cost_after, costs.get(ending, np.inf))
        return costs


class _EndingWriter:
    """Collects paths that read a tag and then write an ending. Those that end in the same letters share states."""

    def __init__(self, final_state: int, first_new_state: int) -> None:
        self.arcs: list[_WeightedArc] = []
        self.new_state_count = 0
        self._first_new_state = first_new_state
        self._state_by_letters: dict[tuple[int, ...], int] = {(): final_state}

    def add(self, source: int, ending: _Ending, cost: float) -> None:
        first_letter = ending.letters[0] if ending.letters else EPSILON_LABEL
        target = self._state_that_writes(ending.letters[1:])
        self.arcs.append(_WeightedArc(source, ending.tag, first_letter, target, cost))

    def _state_that_writes(self, letters: tuple[int, ...]) -> int:
        """Return the state from which these letters are written on the way to the end, adding it if it is new."""
        if letters not in self._state_by_letters:
            target = self._state_that_writes(letters[1:])
            state = self._first_new_state + self.new_state_count
            self.new_state_count += 1
            self._state_by_letters[letters] = state
            self.arcs.append(_WeightedArc(state, EPSILON_LABEL, letters[0], target, 0.0))
        return self._state_by_letters[letters]
