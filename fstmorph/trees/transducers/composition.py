"""One transducer that does what two do in turn, by the product construction (Engelfriet 1975 and 1977, Baker 1979).

A state of the result is a state of the first, with all that the second does to its output. A rule of it is a rule of
the first, with the second run over the right side, as `overlaying` does.

Look-ahead is a state that writes nothing. Where the second drops a tree, the first must still be able to write it, so
the result keeps the first's state there as look-ahead, with its weights.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fstmorph.runtime.errors import GrammarError
from fstmorph.runtime.limits import MAX_COMPOSED_RULES
from fstmorph.trees.transducers.application import RuleIndex
from fstmorph.trees.transducers.overlaying import Call, Obstacle, Overlay, Split, Test, Use, Way, joined, with_leaves
from fstmorph.trees.transducers.rules import (
    COPY,
    NodePattern,
    Pattern,
    Slot,
    TreeRule,
    Variable,
    leaves_of,
    variables_in,
)
from fstmorph.trees.transducers.shapes import Shapes

MOST_USES = 8  # of one tree. Only look-ahead with weights, asked anew at each level, piles up beyond it


class _State(NamedTuple):
    """A state of the result. With COPY for `first`, it is a state of the second as it stands."""

    first: str
    uses: tuple[Use, ...]
    tests: tuple[Pattern, ...] = ()


class _NoInput(Exception):
    """No tree matches the rule that is being made."""


def composed_rules(
    first: Sequence[TreeRule], second: Sequence[TreeRule], second_index: RuleIndex, state: str, second_state: str
) -> list[TreeRule]:
    """Return the rules of the composition, with those of its start first, or raise a `GrammarError`."""
    composer = _Composer(first, second, second_index)
    start = composer.start(state, second_state)
    rules = _useful(composer.rules(), start)
    if not rules:
        raise GrammarError("the second rules fit nothing that the first write. Check their labels and states.")
    return rules


def _refusal(problem: str) -> GrammarError:
    return GrammarError(f"{problem}\nRun the two in turn, with: trees transform FIRST --then SECOND")


class _Composer:
    def __init__(self, first: Sequence[TreeRule], second: Sequence[TreeRule], second_index: RuleIndex) -> None:
        self._first = first
        self._second = second
        self._second_index = second_index
        self._first_shapes = Shapes(first)
        self._second_shapes = Shapes(second)
        self._plain_tests = self._second_shapes.plain_tests()
        self._names: dict[_State, str] = {}
        self._queue: list[_State] = []

    def start(self, first_start: str, second_start: str) -> str:
        """Add the state that the result starts in, and return its name."""
        for rule in self._first:
            if rule.state == first_start and self._first_shapes.length(rule.right, rule.left).most > 1:
                raise _refusal(
                    f"this rule of the first may write several trees, which the second reads as one:\n  {rule}"
                )
        return self._name(_State(first_start, (Use(second_start),)))

    def rules(self) -> list[TreeRule]:
        """Return the rules of each state that the start leads to."""
        rules: list[TreeRule] = []
        for state in self._queue:  # it grows as new ones turn up
            rules += self._of_second(state) if state.first == COPY else self._of_both(state)
            if len(rules) > MAX_COMPOSED_RULES:
                raise _refusal(f"the result would have over {MAX_COMPOSED_RULES:,} rules.")
        return rules

    def _name(self, state: _State) -> str:
        """Return a state's name, as `q-p`. A new state joins the queue."""
        if state not in self._names:
            name = "-".join(filter(None, [state.first, *(use.state or "copy" for use in state.uses)]))
            name += "" if state.uses else "-check"
            taken = set(self._names.values())
            candidates = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
            self._names[state] = next(candidate for candidate in candidates if candidate not in taken)
            self._queue.append(state)
        return self._names[state]

    def _name_of_second(self, state: str) -> str:
        return state and self._name(_State(COPY, (Use(state),)))

    def _of_second(self, state: _State) -> Iterator[TreeRule]:
        def renamed(variable: Variable) -> Variable:
            return variable._replace(state=self._name_of_second(variable.state))

        for rule in self._second:
            if rule.state == state.uses[0].state:
                yield rule._replace(state=self._names[state], right=tuple(with_leaves(p, renamed) for p in rule.right))

    def _of_both(self, state: _State) -> Iterator[TreeRule]:
        for rule in self._first:
            if rule.state != state.first:
                continue
            # Two places of one variable write independently. Each gets an object of its own, and is told by that.
            right = tuple(with_leaves(pattern, lambda variable: variable._replace()) for pattern in rule.right)
            overlay = Overlay(rule, self._first_shapes, self._second_index, self._name_of_second)
            try:
                tested = [[way._replace(items=()) for way in overlay.matches([test], right)] for test in state.tests]
                for way in joined([*tested, *(overlay.used(use, right) for use in state.uses)]):
                    try:
                        yield self._rule_of(self._names[state], rule._replace(right=right), way)
                    except _NoInput:
                        continue
            except Obstacle as obstacle:
                states = ", ".join(use.state for use in state.uses if use.state)
                culprit = f"this rule of the second\n  {obstacle.second_rule}\n" if obstacle.second_rule else ""
                culprit = culprit or f"the second, in the state {states or 'that reads it'}, "
                raise _refusal(f"{culprit}{obstacle}, on this rule of the first:\n  {rule}") from None

    def _rule_of(self, name: str, rule: TreeRule, way: Way) -> TreeRule:
        """Return the rule of the result for one way in which the second applies to a rule of the first."""
        splits = [note for note in way.notes if isinstance(note, Split)]
        tests = [note for note in way.notes if isinstance(note, Test)]
        leaves: list[object] = list(leaves_of(way.items))
        calls = [leaf for leaf in leaves if isinstance(leaf, Call)]
        used = [*variables_in(way.items), *(call.variable for call in calls), *(test.variable for test in tests)]
        in_slots = [leaf for leaf in leaves_of((*rule.right, *way.items)) if isinstance(leaf, Slot)]
        replacements = _replacements(rule, splits, used, {variable.name for variable in variables_in(in_slots)})
        [left] = _rewritten([rule.left], lambda leaf: _on_left(leaf, replacements, tests), may_vanish=False)

        pieces = [piece for split in splits for piece in split.pieces]
        written_by_call: dict[int, Variable] = {}
        look_ahead = []
        for variable in (*leaves_of(rule.right), *pieces):
            if isinstance(variable, Variable) and variable.state != COPY and variable.name not in replacements:
                own_calls = [call for call in calls if call.variable is variable]
                own_tests = {test.pattern for test in tests if test.variable is variable}
                called = variable._replace(state=self._name(self._state_of(variable.state, own_calls, own_tests)))
                writing = [call for call in own_calls if not self._second_shapes.is_silent(call.use.state)]
                if len(writing) > 1:
                    raise Obstacle(f"uses ${variable.name} twice, where the first may write it in several ways")
                if writing:
                    written_by_call[id(writing[0])] = called
                else:
                    look_ahead.append(called)

        def on_right(leaf: Any) -> Sequence[Pattern]:
            if isinstance(leaf, Call):
                return [written_by_call[id(leaf)]] if id(leaf) in written_by_call else []
            return replacements.get(leaf.name, [leaf]) if isinstance(leaf, Variable) else [leaf]

        assert isinstance(left, NodePattern)
        return TreeRule(name, left, (*look_ahead, *_rewritten(way.items, on_right)), rule.weight * way.weight)

    def _state_of(self, first: str, calls: Sequence[Call], tests: set[Pattern]) -> _State:
        uses = [call.use for call in calls if call.use.state not in self._plain_tests]
        uses += {call.use for call in calls if call.use.state in self._plain_tests}
        if len(uses) > MOST_USES:
            raise Obstacle("asks ever more look-ahead that has weights or is ambiguous")
        return _State(first, tuple(sorted(uses)), tuple(sorted(tests, key=repr)))


def _replacements(
    rule: TreeRule, splits: Sequence[Split], used: Sequence[Variable], in_slots: set[str]
) -> dict[str, Sequence[Pattern]]:
    """Return the patterns that take each split variable's place. Only one that becomes a word may still be `used`."""
    splits_by_name = defaultdict(list)
    for split in splits:
        splits_by_name[split.variable.name].append(split)
    for name, own in splits_by_name.items():
        places = [variable for variable in variables_in(rule.right) if variable.name == name]
        uses = [variable for variable in used if variable.name == name]
        are_words = all(len(split.patterns) == 1 and isinstance(split.patterns[0], str) for split in own)
        if are_words and name not in in_slots and not places[0].is_run:
            if len({split.patterns for split in own}) > 1 or any(variable.state for variable in (*places, *uses)):
                raise _NoInput  # no state applies to a word
        elif len(own) > 1 or len(places) > 1 or uses:
            raise Obstacle(f"looks into ${name}, which is also needed whole")
    return {name: own[0].patterns for name, own in splits_by_name.items()}


def _on_left(leaf: Any, replacements: dict[str, Sequence[Pattern]], tests: Sequence[Test]) -> Sequence[Pattern]:
    """Return what a leaf of the first's left side becomes, with the labels that either transducer asks of it."""
    if not isinstance(leaf, Variable):
        return [leaf]
    label_sets = [leaf.labels]
    for variable, pattern in tests:
        if variable.name == leaf.name and variable.state == COPY and isinstance(pattern, Variable):
            label_sets.append(pattern.labels)
    patterns = replacements.get(leaf.name, [leaf])
    for labels in filter(None, label_sets):
        patterns = [narrowed for pattern in patterns for narrowed in _with_labels(pattern, labels)]
    return patterns


def _with_labels(pattern: Pattern, labels: tuple[str, ...]) -> list[Pattern]:
    if isinstance(pattern, Variable | NodePattern):
        if shared := tuple(label for label in pattern.labels or labels if label in labels):
            return [pattern._replace(labels=shared)]
        if isinstance(pattern, Variable) and pattern.is_run:
            raise Obstacle(f"asks other labels of the run ${pattern.name} than it may have")
    raise _NoInput


def _rewritten(patterns: Sequence[Any], change: Any, may_vanish: bool = True) -> tuple[Pattern, ...]:
    """Return patterns with those that `change` gives for each leaf. A node that is left with no children goes."""
    rewritten: list[Pattern] = []
    for pattern in patterns:
        if not isinstance(pattern, NodePattern):
            rewritten += change(pattern)
        elif children := _rewritten(pattern.children, change, may_vanish):
            rewritten.append(pattern._replace(children=children))
        elif not may_vanish:
            raise _NoInput
    return tuple(rewritten)


def _useful(rules: list[TreeRule], start: str) -> list[TreeRule]:
    """Return the rules without those that call a state with none, or whose state nothing calls."""
    while True:
        states = {rule.state for rule in rules} | {COPY}
        kept = []
        for rule in rules:
            lacking = [variable for variable in variables_in(rule.right) if variable.state not in states]
            if all(variable.is_run for variable in lacking):  # a run that no rule fits can still be empty
                kept += _without_runs(rule, {variable.name for variable in lacking})
        called = {start, *(variable.state for rule in kept for variable in variables_in(rule.right))}
        kept = [rule for rule in kept if rule.state in called]
        if kept == rules:
            return rules if start in states else []
        rules = kept


def _without_runs(rule: TreeRule, names: set[str]) -> list[TreeRule]:
    """Return the rule for the case that these runs are empty, unless they can't be."""

    def change(leaf: Pattern) -> list[Pattern]:
        return [] if any(variable.name in names for variable in variables_in([leaf])) else [leaf]

    try:
        [left] = _rewritten([rule.left], change, may_vanish=False)
    except _NoInput:
        return []
    assert isinstance(left, NodePattern)
    return [rule._replace(left=left, right=_rewritten(rule.right, change))]
