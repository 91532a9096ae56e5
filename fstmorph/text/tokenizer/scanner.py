"""Running the token rules' transducer over text, by longest match.

From a token's start, the scanner follows arcs for as long as it can. The last state on the way that had an action
decides where the token ends, and the next token starts there.
"""

import sys
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Ints, code_points, kernel
from fstmorph.runtime.patterns import lazy_pattern

LINE_BREAKS = "\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"  # those of `str.splitlines`
LINE_BREAK = lazy_pattern(f"\r\n|[{LINE_BREAKS}]")
HYPHEN = "-"  # one between a host and its clitic belongs to neither word
NO_ACTION = 0
NO_STATE = -1
ACTION_COLUMN = EPSILON_LABEL  # of `Scanner.table`; no character has this label
SPAN_COLUMNS = 3  # of the rows that `Scanner.scan` returns
START, STOP, ACTION = range(SPAN_COLUMNS)

# Both values are judgements, and change only the speed.
COMMON_POINTS = 0x3000  # the class of a code point below this is looked up in a table, and that of others searched for
SHORT_DETOUR = 80  # characters read in vain past a match; so few are cheaper to read again than to remember


class Kind(StrEnum):
    """What a token is to its sentence. Each value is a keyword of the rule files."""

    TOKEN = "token"
    ABBREVIATION = "abbreviation"  # its full stop needn't end the sentence
    STOP = "stop"  # ends a sentence
    CLOSER = "closer"  # a quote or bracket that may follow a stop inside the sentence
    UNSPACED = "unspaced"  # a run of a script with no spaces, for the segmenter


class Action(NamedTuple):
    """What to make of a match. The transducer writes it as one symbol, such as `<token -1 0 di il>`.

    Attributes:
        kind: The token's kind.
        cut: Where the token ends in the match: 0 keeps it all, -2 gives two characters back, and 1 keeps one.
        clitic: How many of the token's last characters are a word of their own.
        words: The words that the token stands for, if a rule lists them.
    """

    kind: Kind = Kind.TOKEN
    cut: int = 0
    clitic: int = 0
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        fields = [self.kind, str(self.cut), str(self.clitic), *self.words]
        return f"<{' '.join(fields)}>"

    @staticmethod
    def parse(symbol: str) -> "Action":
        """Read the symbol that `str` gives."""
        kind, cut, clitic, *words = symbol[1:-1].split(" ")
        return Action(Kind(kind), int(cut), int(clitic), tuple(words))


@frozen(eq=False)
class Scanner:
    """A transducer that reads classes of characters and writes actions, and the class of each character.

    The code points from `starts[i]` up to the next start are read as the label `classes[i]`. With `by_line`, a
    lookahead sees its line's end and nothing after that.
    """

    transducer: Transducer
    starts: Ints
    classes: Ints
    by_line: bool = False

    def __post_init__(self) -> None:
        if len(self.starts) != len(self.classes) or self.starts[0] != 0 or self.classes.min() <= EPSILON_LABEL:
            raise ValueError("the character classes don't cover all code points")

    @cached_property
    def actions(self) -> list[Action]:
        """The action of each label. NO_ACTION has a plain token's, since a character that no rule matches is one."""
        return [Action.parse(name) if _names_action(name) else Action() for name in self.transducer.symbols.names]

    @cached_property
    def table(self) -> Ints:
        """A matrix [states, labels] of the next state, or NO_STATE. ACTION_COLUMN has the state's action instead."""
        arcs = self.transducer.arcs
        sources = arcs.sources()
        highest_label = max(self.classes.max(), arcs.inputs.max(initial=0))
        table = np.full((len(arcs.finals), highest_label + 1), NO_STATE, np.int32)
        table[sources, arcs.inputs] = arcs.targets
        table[:, ACTION_COLUMN] = NO_ACTION
        writes_action = arcs.inputs == EPSILON_LABEL
        table[sources[writes_action], ACTION_COLUMN] = arcs.outputs[writes_action]
        return table

    @cached_property
    def is_space(self) -> Bools:
        """Whether each label is a class of white space."""
        is_space = np.zeros(self.table.shape[1], np.bool_)
        is_space[self.classes] = [start <= sys.maxunicode and chr(start).isspace() for start in self.starts.tolist()]
        return is_space

    @cached_property
    def _cuts(self) -> Ints:
        return np.array([action.cut for action in self.actions])

    @cached_property
    def _common_labels(self) -> Ints:
        runs = np.searchsorted(self.starts, np.arange(COMMON_POINTS), "right") - 1
        return self.classes[runs].astype(np.int32)

    def labels(self, text: str) -> Ints:
        """Return the label of each character's class."""
        labels = np.empty(len(text), np.int32)
        _fill_labels(self._common_labels, self.starts, self.classes, code_points(text), labels)
        return labels

    def scan(self, text: str) -> Ints:
        """Return a row for each token: its start, its stop and the label of its action.

        All between two tokens is white space. At the end of the text, a lookahead sees a line end.
        """
        spans = np.empty((len(text), SPAN_COLUMNS), np.int32)
        text += "\n"
        if self.by_line:
            horizons = np.flatnonzero(np.isin(code_points(text), code_points(LINE_BREAKS))) + 1
        else:
            horizons = np.array([len(text)])
        count = _fill_spans(self.table, self._cuts, self.is_space, self.labels(text), horizons, spans)
        return spans[:count]


def _names_action(symbol: str) -> bool:
    """Tell whether a symbol is an action. No other symbol of several characters has a space."""
    return " " in symbol and len(symbol) > 1


@kernel
def _fill_labels(common_labels: Ints, starts: Ints, classes: Ints, points: Ints, labels: Ints) -> None:
    for index, point in enumerate(points):
        if point < len(common_labels):
            labels[index] = common_labels[np.uint64(point)]
        else:
            labels[index] = classes[np.searchsorted(starts, point, "right") - 1]


@kernel
def _fill_spans(table: Ints, cuts: Ints, is_space: Bools, labels: Ints, horizons: Ints, spans: Ints) -> int:
    """Write a row of `spans` for each token of a text, given as labels, and return how many there are.

    No match reads past one of the `horizons`. They are positions in ascending order, and the last is the text's end.

    Looking for a longer match can run far ahead in vain, and again from each later start, as `a+b` does on `aaaa`.
    So a visit to a state at a position from which no match lay ahead is remembered as a dead end, which keeps time
    linear (Reps 1998).
    """
    dead_ends = {np.int64(-1)}  # no visit has this number; it tells numba the set's type
    dead_ends_stop = 0  # all dead ends lie before this position
    visits = np.empty(len(labels), np.int64)  # by position, one number for that and the state that was reached there
    count = 0
    start = 0
    horizon_index = 0
    while start < len(labels):
        if is_space[labels[start]]:
            start += 1
            continue
        if start >= dead_ends_stop and len(dead_ends):
            dead_ends.clear()
        while horizons[horizon_index] <= start:
            horizon_index += 1
        horizon = horizons[horizon_index]

        # If no rule matches, the one character is a token.
        action = NO_ACTION
        match_stop = start + 1  # this includes the lookahead
        state = 0
        position = start
        while position < horizon:
            state = table[np.uint64(state), np.uint64(labels[np.uint64(position)])]
            if state == NO_STATE:
                break
            visits[np.uint64(position)] = position * len(table) + state
            if position < dead_ends_stop and visits[position] in dead_ends:
                break
            position += 1
            if table[np.uint64(state), ACTION_COLUMN] != NO_ACTION:
                action = table[np.uint64(state), ACTION_COLUMN]
                match_stop = position

        if position - match_stop > SHORT_DETOUR:
            for passed in range(match_stop, position):
                dead_ends.add(visits[passed])
            dead_ends_stop = max(dead_ends_stop, position)
        cut = cuts[action]
        stop = start + cut if cut > 0 else match_stop + cut
        spans[count, START] = start
        spans[count, STOP] = stop
        spans[count, ACTION] = action
        count += 1
        start = stop
    return count
