"""Checking a guess at where a token ends, by running the scanner on past it.

Say that the rules have `e.g.` as one token, and the tokenizer has guessed that a token ends after `e`. That holds so
far. The check goes on from the scanner's state after `e`. If it reads `.g.`, it comes to a longer match, and fails. If
it reads `.x`, the scanner is stuck, and the guess stands for good.

A guess also names the token's mark: its action if that splits the token into words, and else NO_ACTION.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Ints
from fstmorph.text.tokenizer.scanner import ACTION_COLUMN, NO_ACTION, NO_STATE, Kind, Scanner

TOO_FAR = 1000  # stands for every distance that no match can cut back, so that checks are finitely many
KEEPS_ONE = 1  # the `Action.cut` that keeps only a match's first character
FIRST_CLASS_COLUMN = ACTION_COLUMN + 1  # of `Scanner.table`

Pending = frozenset[int]  # the numbers of the checks that may still fail


class Check(NamedTuple):
    """A guess at a token, and how it has fared so far."""

    state: int  # the scanner's, run from the token's start; NO_STATE once it is stuck
    distance: int  # characters read since the guessed end
    is_single: bool  # whether the guessed token has one character
    mark: int
    holds: bool  # whether the last match so far gives that end and that mark


class Checks:
    """The minimal automaton of all checks. Its states are numbered, and checks that fare alike are one state.

    Attributes:
        onward: Gives each class that may be read next with these checks pending, and the checks pending after it.
    """

    def __init__(self, scanner: Scanner, classes: list[int]) -> None:
        """Build the automaton over the labels of these classes of characters."""
        self._classes = classes
        self._checker = _Checker(scanner)
        line_end = int(scanner.labels("\n")[0])  # what a lookahead sees at the end of the text
        checks, table = self._checker.all_checks([*classes, line_end])
        holds = np.array([check.holds for check in checks])

        numbers = _equivalence_classes(table, holds)
        _, representatives = np.unique(numbers, return_index=True)
        table = numbers[table[representatives]]
        holds = holds[representatives]
        is_decided = (table == np.arange(len(table))[:, None]).all(axis=1)  # whatever is read, it stays as it is

        self._numbers = dict(zip(checks, numbers.tolist(), strict=True))
        self._table = table.tolist()
        self._failed = frozenset(np.flatnonzero(is_decided & ~holds).tolist())
        self._passed = frozenset(np.flatnonzero(is_decided & holds).tolist())
        self._holds_at_line_end = holds[table[:, -1]].tolist()
        self.onward = cache(self._find_onward)

    def for_token(self, state: int, is_single: bool) -> Iterator[tuple[int, Pending]]:
        """Yield each mark that a token may have if it ends in this state of the scanner, and the check of that."""
        for check in self._checker.first_checks(state, is_single):
            number = self._numbers[check]
            if number not in self._failed:
                yield check.mark, frozenset({number}) - self._passed

    def hold_at_end(self, pending: Pending) -> bool:
        """Return whether all these checks pass if the text ends here."""
        return all(self._holds_at_line_end[number] for number in pending)

    def _find_onward(self, pending: Pending) -> list[tuple[int, Pending]]:
        """Return each class that fails none of the pending checks, with the checks that are still open after it."""
        onward = []
        for column, label in enumerate(self._classes):
            after = frozenset(self._table[number][column] for number in pending)
            if self._failed.isdisjoint(after):
                onward.append((label, after - self._passed))
        return onward


class _Checker:
    """Starts checks, and advances them by one character."""

    def __init__(self, scanner: Scanner) -> None:
        self._table = scanner.table.tolist()
        self._actions = scanner.actions
        self._reach = _reach_of_later_cuts(scanner)
        self._marks = [_mark_of(scanner, label) for label in range(len(self._actions))]
        # A match that cuts its end off can decide the mark of a token that ended earlier.
        self._marks_ahead = _marks_of_later_cuts(scanner, self._marks)
        self._marks_keeping_one = {
            mark for mark, action in zip(self._marks, self._actions, strict=True) if action.cut == KEEPS_ONE
        }

    def all_checks(self, labels: list[int]) -> tuple[list[Check], Ints]:
        """Return all checks that can arise, and a matrix [checks, labels] of the index of each after each label."""
        checks: list[Check] = []
        for state in range(len(self._table)):
            checks += self.first_checks(state, is_single=False)
        for state in {NO_STATE, *self._table[0][FIRST_CLASS_COLUMN:]}:
            checks += self.first_checks(state, is_single=True)

        indices = {check: index for index, check in enumerate(checks)}
        rows = []
        for check in checks:  # it grows as new ones turn up
            row = []
            for label in labels:
                after = self._advanced(check, label)
                index = indices.setdefault(after, len(checks))
                if index == len(checks):
                    checks.append(after)
                row.append(index)
            rows.append(row)
        return checks, np.array(rows)

    def first_checks(self, state: int, is_single: bool) -> Iterator[Check]:
        """Yield a check for each mark that a token could have if it ends in this state."""
        action = NO_ACTION if state == NO_STATE else self._table[state][ACTION_COLUMN]
        later_marks = self._marks_ahead.get(state, set()) | (self._marks_keeping_one if is_single else set())
        for mark in {NO_ACTION, self._marks[action], *later_marks}:
            yield Check(state, 0, is_single, mark, self._confirms(action, 0, is_single, mark))

    def _advanced(self, check: Check, label: int) -> Check:
        """Return the check after one more character. What can't matter any more is forgotten, so that checks merge."""
        state = NO_STATE if check.state == NO_STATE else self._table[check.state][label]
        if state == NO_STATE:
            return Check(NO_STATE, 0, False, NO_ACTION, check.holds)
        distance = check.distance + 1
        action = self._table[state][ACTION_COLUMN]
        holds = check.holds if action == NO_ACTION else self._confirms(action, distance, check.is_single, check.mark)
        if distance > self._reach[state]:
            # Only a match that keeps one character could still confirm the guess.
            return Check(state, TOO_FAR, check.is_single, check.mark if check.is_single else NO_ACTION, holds)
        return Check(state, distance, check.is_single, check.mark, holds)

    def _confirms(self, action: int, distance: int, is_single: bool, mark: int) -> bool:
        """Return whether a match that stops so far past the guessed end gives the token that end, and that mark."""
        cut = KEEPS_ONE if action == NO_ACTION else self._actions[action].cut
        return self._marks[action] == mark and (cut == -distance or (cut == KEEPS_ONE and is_single))


def _mark_of(scanner: Scanner, label: int) -> int:
    """Return an action's label if it splits its token into words, and else NO_ACTION."""
    action = scanner.actions[label]
    return label if action.clitic or action.words or action.kind == Kind.UNSPACED else NO_ACTION


def _marks_of_later_cuts(scanner: Scanner, marks: list[int]) -> dict[int, set[int]]:
    """Return, by state, the marks of the later matches that give back all that they read after it."""
    sources: defaultdict[int, set[int]] = defaultdict(set)
    for state, targets in enumerate(scanner.table[:, FIRST_CLASS_COLUMN:].tolist()):
        for target in set(targets):
            sources[target].add(state)
    actions = scanner.table[:, ACTION_COLUMN].tolist()
    given_back = [-scanner.actions[action].cut for action in actions]
    ahead: defaultdict[int, set[int]] = defaultdict(set)
    for distance in range(max(given_back), 0, -1):  # each round steps one character back
        for state, action in enumerate(actions):
            if given_back[state] == distance:
                ahead[state].add(marks[action])
        later, ahead = ahead, defaultdict(set)
        for state, of_state in later.items():
            for source in sources[state]:
                ahead[source] |= of_state
    return ahead


def _reach_of_later_cuts(scanner: Scanner) -> list[int]:
    """Return, for each state, the most characters before it at which a later match may end its token."""
    cuts = np.array([action.cut for action in scanner.actions])
    given_back = -cuts[scanner.table[:, ACTION_COLUMN]]  # by the match in each state
    targets = scanner.table[:, FIRST_CLASS_COLUMN:]
    reach = np.zeros(len(targets), np.int64)
    for _ in range(given_back.max()):  # each round looks one character further ahead
        through_arcs = np.where(targets != NO_STATE, np.maximum(given_back, reach)[targets] - 1, 0)
        reach = through_arcs.max(axis=1).clip(min=0)
    return list(reach.tolist())


def _equivalence_classes(table: Ints, holds: Bools) -> Ints:
    """Number the states of an automaton so that those with the same future are equal, by Moore's refinement."""
    numbers = holds.astype(np.int64)
    count_before = 0
    while (count := len(np.unique(numbers))) > count_before:
        count_before = count
        signatures = np.column_stack([numbers, numbers[table]])
        # As one opaque value each, rows sort much faster than with `axis=0`.
        as_bytes = signatures.view(f"V{signatures.itemsize * signatures.shape[1]}")
        _, numbers = np.unique(as_bytes.ravel(), return_inverse=True)
    return numbers
