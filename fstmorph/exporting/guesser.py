"""The learned guesser in a shape that a large complement can be composed with."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from fstmorph.exporting.workspace import smaller, without
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, FIRST_MULTICHARACTER
from fstmorph.grammar.calculus.net import fst_of_arcs
from fstmorph.grammar.calculus.operators import joined_arcs

Ending = tuple[int, tuple[int, ...]]  # a tag, and the letters written since the lemma's last


def branches_of(fst: Fst, parts_of_speech: Mapping[int, str]) -> Iterator[Fst]:
    """Machines whose union is the guesser. Each has tags of one part of speech, and need only avoid their lemmas."""
    fst = _with_tags_before_endings(from_fst(fst))
    for arc in fst.arcs(fst.start()):
        branch = fst.copy().set_start(arc.nextstate).connect()
        tags = parts_of_speech.keys() & from_fst(branch).inputs.tolist()
        for pos in sorted({parts_of_speech[tag] for tag in tags}):
            yield smaller(without(branch, [tag for tag in tags if parts_of_speech[tag] != pos]))


def _with_tags_before_endings(arcs: Arcs) -> Fst:
    """Otherwise every ending of every tag would be tried after each letter."""
    is_tag = arcs.inputs >= FIRST_MULTICHARACTER
    onward: list[list[tuple[int, int, int, float]]] = [[] for _ in arcs.finals]
    for source, read, written, target, cost in zip(
        *(column[is_tag | (arcs.inputs == EPS)].tolist() for column in arcs.columns()), strict=True
    ):
        onward[source].append((read, written, target, cost))

    @cache
    def endings(state: int) -> dict[Ending, float]:
        found: dict[Ending, float] = {}
        for read, written, target, cost in onward[state]:
            for (tag, letters), more in ({(read, ()): 0.0} if read else endings(target)).items():
                key = tag, (written, *letters) if written else letters
                found[key] = min(cost + more, found.get(key, np.inf))
        return found

    states: dict[tuple[int, ...], int] = {(): int(arcs.finals.argmin())}
    rows: list[tuple[int, int, int, int, float]] = []

    def writing(letters: tuple[int, ...]) -> int:
        if letters not in states:
            target = writing(letters[1:])
            states[letters] = len(arcs.finals) + len(states) - 1
            rows.append((states[letters], EPS, letters[0], target, 0.0))
        return states[letters]

    for state in np.unique(arcs.targets[~is_tag & (arcs.inputs != EPS)]).tolist():
        for (tag, letters), cost in endings(state).items():
            rows.append((state, tag, letters[0] if letters else EPS, writing(letters[1:]), cost))
    added = [np.array(column) for column in zip(*rows, strict=True)]
    finals = np.concatenate([arcs.finals, np.full(len(states) - 1, np.inf)])
    return fst_of_arcs(joined_arcs([[column[~is_tag] for column in arcs.columns()], added], finals)).connect()
