"""Running the token rules' transducer by longest match."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.runtime.kernels import Bools, Ints, code_points, kernel

NO_ACTION = 0
COMMON_POINTS = 0x3000  # these are looked up in a table
SHORT_DETOUR = 80  # one this short is cheaper to repeat than to remember


class Kind(StrEnum):
    TOKEN = "token"
    ABBREVIATION = "abbreviation"
    STOP = "stop"
    CLOSER = "closer"
    UNSPACED = "unspaced"


class Action(NamedTuple):
    """`cut` ends a slice of the match: 0 keeps it all, -2 gives two characters back, and 1 keeps one."""

    kind: Kind = Kind.TOKEN
    cut: int = 0
    clitic: int = 0  # how many of the token's last characters are a word of their own
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"<{' '.join([self.kind, str(self.cut), str(self.clitic), *self.words])}>"

    @staticmethod
    def parse(symbol: str) -> "Action":
        kind, cut, clitic, *words = symbol[1:-1].split(" ")
        return Action(Kind(kind), int(cut), int(clitic), tuple(words))


@dataclass(frozen=True, eq=False)
class Scanner:
    """The code points from `starts[i]` up to the next start are read as the label `classes[i]`."""

    transducer: Transducer
    starts: Ints
    classes: Ints

    def __post_init__(self) -> None:
        if len(self.starts) != len(self.classes) or self.starts[0] or self.classes.min() < 1:
            raise ValueError("the character classes don't cover all code points")

    @cached_property
    def actions(self) -> list[Action]:
        """By label. A character that no rule matches is a token alone, with the action of label 0."""
        return [
            Action.parse(name) if " " in name and len(name) > 1 else Action() for name in self.transducer.symbols.names
        ]

    @cached_property
    def table(self) -> Ints:
        """[states, labels], the next state or -1. Column 0 has the label of the state's action instead."""
        arcs = self.transducer.arcs
        table = np.full((len(arcs.finals), 1 + max(self.classes.max(), arcs.inputs.max(initial=0))), -1, np.int32)
        table[arcs.sources(), arcs.inputs] = arcs.targets
        table[:, 0] = NO_ACTION
        table[arcs.sources()[arcs.inputs == 0], 0] = arcs.outputs[arcs.inputs == 0]
        return table

    @cached_property
    def _cuts(self) -> Ints:
        return np.array([action.cut for action in self.actions])

    @cached_property
    def is_space(self) -> Bools:
        is_space = np.zeros(self.table.shape[1], np.bool_)
        is_space[self.classes] = [start < 0x110000 and chr(start).isspace() for start in self.starts.tolist()]
        return is_space

    @cached_property
    def _common_labels(self) -> Ints:
        return self.classes[np.searchsorted(self.starts, np.arange(COMMON_POINTS), "right") - 1].astype(np.int32)

    def labels(self, text: str) -> Ints:
        labels = np.empty(len(text), np.int32)
        _label(self._common_labels, self.starts, self.classes, code_points(text), labels)
        return labels

    def scan(self, text: str) -> Ints:
        """Rows of start, stop and action. All between two tokens is white space. A lookahead sees a line end last."""
        found, labels = np.empty((len(text), 3), np.int32), self.labels(text + "\n")
        return found[: _scan(self.table, self._cuts, self.is_space, labels, found)]


@kernel
def _label(common: Ints, starts: Ints, classes: Ints, points: Ints, labels: Ints) -> None:
    for at, point in enumerate(points):
        labels[at] = common[point] if point < len(common) else classes[np.searchsorted(starts, point, "right") - 1]


@kernel
def _scan(table: Ints, cuts: Ints, is_space: Bools, text: Ints, found: Ints) -> int:
    """A state from which no match lay ahead is remembered with its position, which keeps time linear (Reps 1998)."""
    failed = {np.int64(-1)}
    trail = np.empty(len(text), np.int64)
    start = count = reach = 0
    while start < len(text):
        if is_space[text[start]]:
            start += 1
            continue
        if start >= reach and len(failed):
            failed.clear()
        state, stop, action, matched, position = 0, start + 1, NO_ACTION, start + 1, start
        while position < len(text) and table[state, text[position]] >= 0:
            state = table[state, text[position]]
            trail[position] = position * len(table) + state
            if position < reach and trail[position] in failed:
                break
            position += 1
            if table[state, 0] != NO_ACTION:
                action, matched = table[state, 0], position
                stop = cuts[action] + (start if cuts[action] > 0 else position)
        if position - matched > SHORT_DETOUR:
            for at in range(matched, position):
                failed.add(trail[at])
            reach = max(reach, position)
        found[count, 0], found[count, 1], found[count, 2] = start, stop, action
        start, count = stop, count + 1
    return count
