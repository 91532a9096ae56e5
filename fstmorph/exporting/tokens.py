"""The tokenizer as an ordinary transducer, from a line to its tokens parted by spaces.

Other tools have no longest match. So a first transducer guesses where each token ends, and `checks` lets the guess
stand only if the scanner's last match gives that very end. It writes a mark after each token, and a second transducer
does what the mark says:

    don't go ──marking──► don't<split off 3> go<keep> ──splitting──► do n't go
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fstmorph.exporting.checks import Checks, Pending
from fstmorph.exporting.grouping import with_shared_ranges
from fstmorph.exporting.operations import Arc, as_columns, compose, copying, machine, smaller, union
from fstmorph.exporting.sharing import with_shared_arcs
from fstmorph.exporting.workspace import Workspace
from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import from_fst
from fstmorph.fst.trimming import trimmed
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Copies, graph, with_copies
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.runtime.errors import OutputError
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.scanner import HYPHEN, NO_STATE, Action, Kind, Scanner
from fstmorph.text.tokenizer.segmenter import WORD_END

MAX_STATES = 300_000  # of the marking transducer; a safety bound on time and memory
ANY_LETTER = "\u0250"  # a character outside the alphabet is scanned like this rare lower-case letter

# What the marking transducer writes, besides the classes that it copies.
SEPARATOR = 1  # becomes the space between tokens; the scanner has no class or action with this label
FIRST_MARK = FIRST_SCRATCH  # a mark is this plus the label of its action

# Where the marking transducer is in the line. These are plain numbers, since they are compared in a hot loop.
LINE_START = 0
AFTER_TOKEN = 1  # it has written a token's mark, and may skip spaces
AFTER_SEPARATOR = 2  # a token must follow
ONE_CHARACTER = 3  # of a token, so far
MORE_CHARACTERS = 4  # than one, of a token

# The states of the transducer that splits one token.
START = 0
COPYING = 1  # the token's characters
DROPPING = 2  # the token, for which its action lists words
DONE = 3  # it has read the token's mark
AFTER_HYPHEN = 4  # it has copied one, so no clitic starts here
CLITIC = 5  # it has written the space before a clitic; state CLITIC + n has copied n characters since


def tokenizer_arcs(space: Workspace, tokenizer: Tokenizer, segments: bool) -> Arcs:
    """Return the tokenizer as one machine. Unless it `segments`, a run of a script that has no spaces stays whole."""
    scanner = tokenizer.scanner
    members = _members_of_classes(space, scanner)
    over_classes = _Marking(scanner, list(members)).arcs()
    marks = sorted(set(over_classes.outputs[over_classes.outputs >= FIRST_MARK].tolist()))
    actions = {mark: scanner.actions[mark - FIRST_MARK] for mark in marks}
    marking = _over_characters(space, over_classes, members)
    splitting = _splitting(space, actions, tokenizer.segmenter if segments else None)
    return with_shared_arcs(with_shared_ranges(smaller(compose(marking, splitting)), space.letters))


def _members_of_classes(space: Workspace, scanner: Scanner) -> dict[int, list[int]]:
    """Return the labels of the alphabet's characters, by the label of their class in the scanner."""
    members = defaultdict(list)
    classes = scanner.labels("".join(space.characters)).tolist()
    for character, class_label in zip(space.characters, classes, strict=True):
        members[class_label].append(space.labels[character])
    if space.is_open:
        members[int(scanner.labels(ANY_LETTER)[0])].append(IDENTITY_LABEL)
    return members


def _over_characters(space: Workspace, arcs: Arcs, members: Mapping[int, list[int]]) -> Arcs:
    """Return the marking transducer with an arc for each member in place of a class, and with spaces as separators."""
    is_copied = arcs.outputs == arcs.inputs
    is_skipped = arcs.outputs == EPSILON_LABEL
    copies = [Copies(arcs.outputs == SEPARATOR, None, [space.labels[" "]])]
    for class_label, characters in members.items():
        reads_class = arcs.inputs == class_label
        copies.append(Copies(reads_class & is_copied, characters, characters))
        copies.append(Copies(reads_class & is_skipped, characters, None))
    return with_copies(arcs, copies, kept=arcs.outputs >= FIRST_MARK)


class _State(NamedTuple):
    """A state of the marking transducer."""

    phase: int
    scanner_state: int  # run from the start of the current token
    checks: Pending  # on the ends of earlier tokens


class _Marking:
    """The transducer that copies each token and writes its mark after it, over classes of characters."""

    def __init__(self, scanner: Scanner, classes: list[int]) -> None:
        self._table = scanner.table.tolist()
        self._is_space = scanner.is_space.tolist()
        self._checks = Checks(scanner, classes)

    def arcs(self) -> Arcs:
        """Build the whole transducer, by following every move from the start."""
        states = [_State(LINE_START, 0, frozenset())]
        numbers = {states[0]: 0}
        rows = []
        for source, state in enumerate(states):  # it grows as new ones turn up
            for read, written, next_state in self._moves(state):
                target = numbers.setdefault(next_state, len(states))
                if target == len(states):
                    states.append(next_state)
                rows.append((source, read, written, target))
            if len(states) > MAX_STATES:
                raise OutputError(
                    f"the tokenizer would have over {MAX_STATES:,} states. Use fewer counted repeats in its rules."
                )
        finals = np.where([self._may_end(state) for state in states], 0, np.inf)
        return merged(trimmed(joined_arcs([as_columns(rows)], finals)))

    def _may_end(self, state: _State) -> bool:
        return state.phase == AFTER_TOKEN and self._checks.hold_at_end(state.checks)

    def _moves(self, state: _State) -> Iterator[tuple[int, int, _State]]:
        """Yield what each arc from a state reads and writes, and where it leads."""
        phase, scanner_state, checks = state
        is_in_token = phase in (ONE_CHARACTER, MORE_CHARACTERS)
        if phase == AFTER_TOKEN:
            yield EPSILON_LABEL, SEPARATOR, _State(AFTER_SEPARATOR, 0, checks)
        if is_in_token:  # guess that it ends here
            for mark, new_checks in self._checks.for_token(scanner_state, is_single=phase == ONE_CHARACTER):
                yield EPSILON_LABEL, FIRST_MARK + mark, _State(AFTER_TOKEN, 0, checks | new_checks)
        if scanner_state == NO_STATE:  # no rule starts with the token's character, so it can't go on
            return

        scanner_targets = self._table[scanner_state]
        for label, checks_after in self._checks.onward(checks):
            if self._is_space[label]:
                if phase in (LINE_START, AFTER_TOKEN):
                    yield label, EPSILON_LABEL, _State(phase, 0, checks_after)
            elif is_in_token:
                if scanner_targets[label] != NO_STATE:
                    yield label, label, _State(MORE_CHARACTERS, scanner_targets[label], checks_after)
            elif phase != AFTER_TOKEN:
                yield label, label, _State(ONE_CHARACTER, scanner_targets[label], checks_after)


def _splitting(space: Workspace, actions: Mapping[int, Action], segmenter: Transducer | None) -> Arcs:
    """Return a transducer that carries out, on each token of a line, the action of the mark that follows it."""
    if segmenter:
        unspaced_marks = [mark for mark, action in actions.items() if action.kind == Kind.UNSPACED and not action.words]
        token = union([_splitting_token(space, actions, unspaced_marks), _segmenting(space, segmenter, unspaced_marks)])
    else:
        token = _splitting_token(space, actions, [])
    optional_space = graph(copying(0, [space.labels[" "]], 1), finals=[0, 1])
    return from_fst(fst_of_arcs(token).concat(optional_space).closure("plus"))


def _splitting_token(space: Workspace, actions: Mapping[int, Action], segmented_marks: list[int]) -> Arcs:
    """Return a transducer from one token and its mark to its words. It rejects the marks that are the segmenter's.

    The mark comes last, so it tries each way with the token: copying it, splitting a clitic off, and dropping it.
    """
    gap = space.labels[" "]
    letters = [label for label in space.letters if label not in (gap, UNKNOWN_LABEL)]
    hyphen = space.labels[HYPHEN]
    arcs = [*copying(START, letters, COPYING)]
    for source in (COPYING, AFTER_HYPHEN):
        arcs += copying(source, [letter for letter in letters if letter != hyphen], COPYING)
        arcs += [Arc(source, hyphen, hyphen, AFTER_HYPHEN), Arc(source, hyphen, gap, CLITIC)]
    for source in (START, DROPPING):
        arcs += [Arc(source, letter, EPSILON_LABEL, DROPPING) for letter in letters if letter != IDENTITY_LABEL]
    arcs.append(Arc(COPYING, EPSILON_LABEL, gap, CLITIC))
    longest_clitic = max(action.clitic for action in actions.values())
    for length in range(longest_clitic):
        arcs += copying(CLITIC + length, letters, CLITIC + length + 1)

    next_free_state = CLITIC + longest_clitic + 1
    for mark, action in actions.items():
        if action.words:
            written = space.labels.of(" ".join(action.words))
            chain = [*range(next_free_state, next_free_state + len(written)), DONE]
            next_free_state += len(written)
            arcs.append(Arc(DROPPING, mark, EPSILON_LABEL, chain[0]))
            arcs += [Arc(chain[index], EPSILON_LABEL, letter, chain[index + 1]) for index, letter in enumerate(written)]
        elif mark not in segmented_marks:
            sources = [CLITIC + action.clitic] if action.clitic else [COPYING, AFTER_HYPHEN]
            arcs += [Arc(source, mark, EPSILON_LABEL, DONE) for source in sources]
    return machine(arcs, finals=[DONE])


def _segmenting(space: Workspace, segmenter: Transducer, marks: list[int]) -> Arcs:
    """Return a transducer from a run of text and one of these marks to its words, with no space after the last."""
    finals = np.full(len(segmenter.arcs.finals), np.inf, np.float32)
    finals[WORD_END] = 0
    words = space.load(Transducer(segmenter.symbols, segmenter.arcs._replace(finals=finals)))
    return from_fst(fst_of_arcs(words).concat(graph([Arc(0, mark, EPSILON_LABEL, 1) for mark in marks], finals=[1])))
