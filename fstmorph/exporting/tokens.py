"""The tokenizer as an ordinary transducer, from a line to its tokens parted by spaces.

Other tools have no longest match. So the transducer guesses where each token ends, and goes on running
the scanner from that token's start: the guess stands only if the scanner's last match gives that very end.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.errors import OutputError
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL
from fstmorph.grammar.calculus.net import Copies, graph, machine, with_copies
from fstmorph.tokenizer.scanner import NO_CUT, SPACE, Tokenizer

MAX_STATES = 300_000
ANY_OTHER = "\u0250"  # a character outside the alphabet counts as a letter
FIRST, BETWEEN, STARTING, SINGLE, LONGER = range(5)
SKIPPED, SEPARATOR, FIRST_CLASS = 1, 2, 3


class Check(NamedTuple):
    """The scanner, run on past a guessed end."""

    state: int
    past: int
    is_single: bool
    holds: bool


class Step(NamedTuple):
    phase: int
    state: int
    checks: frozenset[Check]


def tokenizing(space: Workspace, tokenizer: Tokenizer) -> Fst:
    members = defaultdict(list)
    for character in space.characters:
        members[tokenizer.label_of(character)].append(space.labels[character])
    if space.is_open:
        members[tokenizer.label_of(ANY_OTHER)].append(IDENTITY_LABEL)
    spaces = members.pop(SPACE)
    arcs = _over_classes(_Scanner(tokenizer, list(members)))
    copies = [Copies(arcs.inputs == FIRST_CLASS + label, own, own) for label, own in members.items()]
    copies += [
        Copies(arcs.inputs == SKIPPED, spaces, None),
        Copies(arcs.outputs == SEPARATOR, None, [space.labels[" "]]),
    ]
    return machine(with_copies(arcs, copies, (arcs.inputs == EPS) & (arcs.outputs == EPS)))


def _over_classes(scanner: "_Scanner") -> Arcs:
    steps = [Step(FIRST, 0, frozenset())]
    numbers, rows = {steps[0]: 0}, []
    for source, step in enumerate(steps):
        for read, written, target in scanner.moves(step):
            if target not in numbers:
                numbers[target] = len(steps)
                steps.append(target)
            rows.append((source, read, written, numbers[target]))
        if len(steps) > MAX_STATES:
            raise OutputError(
                f"the tokenizer would have over {MAX_STATES:,} states. Use fewer counted repeats in its rules."
            )
    finals = [numbers[step] for step in steps if step.phase == BETWEEN and all(own.holds for own in step.checks)]
    return merged(from_fst(graph(rows, finals)))


class _Scanner:
    def __init__(self, tokenizer: Tokenizer, classes: list[int]) -> None:
        self._classes = classes
        self._table, self._cuts = tokenizer.table.tolist(), tokenizer.cuts.tolist()
        self._farthest = 1 - int(np.min(tokenizer.cuts, where=tokenizer.cuts != NO_CUT, initial=0))
        self._advanced, self._outcomes = cache(self._advance), cache(self._find_outcomes)

    def moves(self, step: Step) -> Iterator[tuple[int, int, Step]]:
        phase, state, checks = step
        if phase <= BETWEEN and all(own.holds for own in checks):
            yield SKIPPED, EPS, Step(phase, 0, frozenset())
        if phase == BETWEEN:
            yield EPS, SEPARATOR, Step(STARTING, 0, checks)
            return
        if phase >= SINGLE:
            cut = self._cuts[state] if state >= 0 else NO_CUT
            check = Check(state, 0, phase == SINGLE, cut == 0 or (phase == SINGLE and cut in (1, NO_CUT)))
            if (left := self._undecided([check])) is not None:
                yield EPS, EPS, Step(BETWEEN, 0, checks | left)
        for label in self._classes if state >= 0 else ():
            target = self._table[state][label]
            if (target >= 0 or phase < SINGLE) and (
                left := self._undecided([self._advanced(own, label) for own in checks])
            ) is not None:
                yield FIRST_CLASS + label, FIRST_CLASS + label, Step(SINGLE if phase < SINGLE else LONGER, target, left)

    def _undecided(self, checks: list[Check]) -> frozenset[Check] | None:
        """None if one is bound to fail."""
        if any(True not in self._outcomes(own) for own in checks):
            return None
        return frozenset(own for own in checks if False in self._outcomes(own))

    def _advance(self, check: Check, label: int) -> Check:
        state, past = self._table[check.state][label], min(check.past + 1, self._farthest)
        if state < 0 or (cut := self._cuts[state]) == NO_CUT:
            return Check(state, past, check.is_single, check.holds)
        return Check(state, past, check.is_single, cut == -past or (cut == 1 and check.is_single))

    def _find_outcomes(self, check: Check) -> set[bool]:
        seen, pending, outcomes = {check}, [check], {check.holds}
        while pending and len(outcomes) < 2:
            own = pending.pop()
            new = {self._advanced(own, label) for label in self._classes if own.state >= 0} - seen
            seen |= new
            pending += new
            outcomes.update(after.holds for after in new)
        return outcomes
