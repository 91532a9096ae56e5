"""The scanner, run on past a guessed end of a token to see whether the guess was right."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.text.tokenizer.scanner import NO_ACTION, Kind, Scanner

TOO_FAR = 1000


class Check(NamedTuple):
    state: int
    past: int
    is_single: bool
    mark: int  # the guessed action, if it is one that splits the token
    holds: bool


class Checks:
    """A minimal automaton of all checks, which then go by number. A set has only those that may still fail."""

    def __init__(self, scanner: Scanner, classes: list[int]) -> None:
        self._table, self._actions, self._classes = scanner.table.tolist(), scanner.actions, classes
        self._leeway = _leeway(scanner)
        self._marks_ahead = {NO_ACTION, *(self._mark(label) for label, own in enumerate(self._actions) if own.cut)}
        ends = [
            *((state, False) for state in range(len(self._table))),
            *((own, True) for own in {-1, *self._table[0][1:]}),
        ]
        checks = [check for end in ends for check in self._first(*end)]
        numbers, rows = {check: number for number, check in enumerate(checks)}, list[list[int]]()
        labels = [*classes, int(scanner.labels("\n")[0])]
        for check in checks:
            rows.append([])
            for after in (self._advanced(check, label) for label in labels):
                rows[-1].append(numbers.setdefault(after, len(checks)))
                if rows[-1][-1] == len(checks):
                    checks.append(after)
        table, holds = np.array(rows), np.array([check.holds for check in checks])
        kinds, count = holds.astype(np.int64), 0
        while count < (count := len(np.unique(kinds))):
            kinds = np.unique(
                np.column_stack([kinds, kinds[table]]).view(f"V{8 * len(labels) + 8}"), return_inverse=True
            )[1].ravel()
        firsts = np.unique(kinds, return_index=True)[1]
        table, holds = kinds[table[firsts]], holds[firsts]
        is_decided = (table == np.arange(len(table))[:, None]).all(1)
        self._doomed, self._safe = (frozenset(np.flatnonzero(is_decided & own).tolist()) for own in (~holds, holds))
        self._numbers, self._rows = dict(zip(checks, kinds.tolist(), strict=True)), table.tolist()
        self._holds_at_end = holds[table[:, -1]].tolist()
        self.onward = cache(self._onward)

    def starting(self, state: int, is_single: bool) -> Iterator[tuple[int, frozenset[int]]]:
        """For a token that ends in this state, each mark that it may have, and the check on that."""
        for check in self._first(state, is_single):
            if self._numbers[check] not in self._doomed:
                yield check.mark, frozenset({self._numbers[check]}) - self._safe

    def hold_at_end(self, checks: frozenset[int]) -> bool:
        return all(self._holds_at_end[own] for own in checks)

    def _onward(self, checks: frozenset[int]) -> list[tuple[int, frozenset[int]]]:
        steps = ((label, frozenset(self._rows[own][at] for own in checks)) for at, label in enumerate(self._classes))
        return [(label, after - self._safe) for label, after in steps if self._doomed.isdisjoint(after)]

    def _first(self, state: int, is_single: bool) -> Iterator[Check]:
        action = self._table[state][0] if state >= 0 else NO_ACTION
        for mark in {self._mark(action), *self._marks_ahead}:
            yield Check(state, 0, is_single, mark, self._holds(action, 0, is_single, mark))

    def _advanced(self, check: Check, label: int) -> Check:
        if check.state < 0 or (state := self._table[check.state][label]) < 0:
            return Check(-1, 0, False, NO_ACTION, check.holds)
        past, action = check.past + 1, self._table[state][0]
        holds = check.holds if action == NO_ACTION else self._holds(action, past, check.is_single, check.mark)
        if past > self._leeway[state]:  # no later match can cut so far back
            return Check(state, TOO_FAR, check.is_single, check.mark * check.is_single, holds)
        return Check(state, past, check.is_single, check.mark, holds)

    def _mark(self, label: int) -> int:
        action = self._actions[label]
        return label if action.clitic or action.words or action.kind == Kind.UNSPACED else NO_ACTION

    def _holds(self, label: int, past: int, is_single: bool, mark: int) -> bool:
        cut = self._actions[label].cut if label != NO_ACTION else 1
        return self._mark(label) == mark and (cut == -past or (cut == 1 and is_single))


def _leeway(scanner: Scanner) -> list[int]:
    """For each state, how far behind it a later match may cut."""
    table = scanner.table
    backs, leeway = -np.array([action.cut for action in scanner.actions])[table[:, 0]], np.zeros(len(table), np.int64)
    for _ in range(backs.max()):
        leeway = np.where(table[:, 1:] >= 0, np.maximum(backs, leeway)[table[:, 1:]] - 1, 0).max(1).clip(0)
    return list(leeway.tolist())
