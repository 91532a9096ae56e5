"""The tokenizer as an ordinary transducer, from a line to its tokens parted by spaces.

Other tools have no longest match. So the transducer guesses where each token ends, and goes on running
the scanner from that token's start: the guess stands only if the scanner's last match gives that very end.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fstmorph.exporting.checks import Checks
from fstmorph.exporting.workspace import Workspace, compose, smaller, union
from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, FIRST_SCRATCH, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Copies, fst_of_arcs, graph, with_copies
from fstmorph.runtime.errors import OutputError
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.scanner import Action, Kind, Scanner
from fstmorph.text.tokenizer.segmenter import LONGEST_UNSEEN

MAX_STATES = 300_000
ANY_OTHER = "\u0250"  # a character outside the alphabet counts as a letter
FIRST, BETWEEN, STARTING, SINGLE, LONGER = range(5)
SEPARATOR = 1  # the scanner has no class or action with this label


class Step(NamedTuple):
    phase: int
    state: int
    checks: frozenset[int]


def tokenizing(space: Workspace, tokenizer: Tokenizer, segments: bool) -> Fst:
    """Without `segments`, a run of text that has no spaces stays whole."""
    scanner, members = tokenizer.scanner, defaultdict(list)
    for character, label in zip(space.characters, scanner.labels("".join(space.characters)).tolist(), strict=True):
        members[label].append(space.labels[character])
    if space.is_open:
        members[int(scanner.labels(ANY_OTHER)[0])].append(IDENTITY_LABEL)
    arcs = _over_classes(_Guessing(scanner, list(members)))
    copied, skipped = arcs.outputs == arcs.inputs, arcs.outputs == EPS
    copies = [Copies((arcs.inputs == label) & copied, own, own) for label, own in members.items()]
    copies += [Copies((arcs.inputs == label) & skipped, own, None) for label, own in members.items()]
    copies.append(Copies(arcs.outputs == SEPARATOR, None, [space.labels[" "]]))
    marking = fst_of_arcs(with_copies(arcs, copies, arcs.outputs >= FIRST_SCRATCH))
    marks = sorted(set(arcs.outputs[arcs.outputs >= FIRST_SCRATCH].tolist()))
    actions = {mark: scanner.actions[mark - FIRST_SCRATCH] for mark in marks}
    return smaller(compose(marking, _acting(space, actions, tokenizer.segmenter if segments else None)))


def _acting(space: Workspace, actions: dict[int, Action], segmenter: Transducer | None) -> Fst:
    """Carries out the action whose mark follows each token."""
    gap = space.labels[" "]
    letters = [label for label in space.letters if label not in (gap, UNKNOWN_LABEL)]
    longest = max(action.clitic for action in actions.values())
    copying, dropping, done, clitic = 1, 2, 3, 4
    rows = [(state, own, own, copying) for state in (0, copying) for own in letters]
    rows += [(state, own, EPS, dropping) for state in (0, dropping) for own in letters if own != IDENTITY_LABEL]
    rows += [
        (copying, EPS, gap, clitic),
        *((clitic + at, own, own, clitic + at + 1) for at in range(longest) for own in letters),
    ]
    spare, segmented = clitic + longest + 1, []
    for mark, action in actions.items():
        if action.words:
            written = space.labels.of(" ".join(action.words))
            states = [*range(spare, spare := spare + len(written)), done]
            rows += [
                (dropping, mark, EPS, states[0]),
                *zip(states, [EPS] * len(written), written, states[1:], strict=False),
            ]
        elif action.kind == Kind.UNSPACED and segmenter:
            segmented.append((0, mark, EPS, 1))
        else:
            rows.append((clitic + action.clitic if action.clitic else copying, mark, EPS, done))
    token = graph(rows, [done])
    if segmenter:
        finals = np.where(np.arange(len(segmenter.arcs.finals)) == LONGEST_UNSEEN, 0, np.inf).astype(np.float32)
        words = space.load(Transducer(segmenter.symbols, segmenter.arcs._replace(finals=finals)))
        token = union([token, words.concat(graph(segmented, [1]))])
    return token.concat(graph([(0, gap, gap, 1)], [0, 1])).closure("plus")


def _over_classes(guessing: "_Guessing") -> Arcs:
    steps = [Step(FIRST, 0, frozenset())]
    numbers, rows = {steps[0]: 0}, []
    for source, step in enumerate(steps):
        for read, written, target in guessing.moves(step):
            if (number := numbers.setdefault(target, len(steps))) == len(steps):
                steps.append(target)
            rows.append((source, read, written, number))
        if len(steps) > MAX_STATES:
            raise OutputError(
                f"the tokenizer would have over {MAX_STATES:,} states. Use fewer counted repeats in its rules."
            )
    sources, inputs, outputs, targets = np.array(rows).T
    finals = np.where(list(map(guessing.may_end, steps)), 0, np.inf)
    return merged(from_fst(fst_of_arcs(Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(rows)), finals))))


class _Guessing:
    """It copies each token, and writes its action's mark after it."""

    def __init__(self, scanner: Scanner, classes: list[int]) -> None:
        self._table, self._is_space = scanner.table.tolist(), scanner.is_space.tolist()
        self._checks = Checks(scanner, classes)

    def may_end(self, step: Step) -> bool:
        return step.phase == BETWEEN and self._checks.hold_at_end(step.checks)

    def moves(self, step: Step) -> Iterator[tuple[int, int, Step]]:
        phase, state, checks = step
        if phase == BETWEEN:
            yield EPS, SEPARATOR, Step(STARTING, 0, checks)
        for mark, more in self._checks.starting(state, phase == SINGLE) if phase >= SINGLE else ():
            yield EPS, FIRST_SCRATCH + mark, Step(BETWEEN, 0, checks | more)
        for label, left in self._checks.onward(checks) if state >= 0 else ():
            if self._is_space[label]:
                if phase <= BETWEEN:
                    yield label, EPS, Step(phase, 0, left)
            elif phase != BETWEEN and ((target := self._table[state][label]) >= 0 or phase < SINGLE):
                yield label, label, Step(SINGLE if phase < SINGLE else LONGER, target, left)
