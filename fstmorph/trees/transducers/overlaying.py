"""Running a second transducer on the right side of a first one's rule, before there is any input.

The nodes and words of that right side are known, so the second's rules match them as they would a tree's. Where the
first has a variable, the rest must wait for the input:

- On `q.$x`, the second's state becomes a `Call`, and what its pattern asks of that tree a `Test`.
- Where it looks into a copied `$x`, or cuts a run `$x*` in pieces, a `Split` makes the first's left side do so.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from fstmorph.runtime.limits import MAX_COMPOSED_RULES
from fstmorph.trees.transducers.application import RuleIndex, word_of
from fstmorph.trees.transducers.matching import is_word
from fstmorph.trees.transducers.reading import is_slot_lemma
from fstmorph.trees.transducers.rules import COPY, NodePattern, Pattern, Slot, TreeRule, Variable, variables_in
from fstmorph.trees.transducers.shapes import ONE_TREE, Length, Shapes, is_run

UNKNOWN_NUMBER = "has to know how many trees are written at a place where that depends on the input"


class Obstacle(Exception):
    """Why a rule of the second transducer can't be composed with one of the first."""

    second_rule: TreeRule | None = None


class Use(NamedTuple):
    """What the second does with a tree: it transforms it in a state, copies it, or makes slots of its words."""

    state: str
    makes_slots: bool = False
    constraint: str = ""  # of those slots


class Call(NamedTuple):
    """Stands in the output for a use of what a variable of the first's right side will write."""

    variable: Variable
    use: Use


class Test(NamedTuple):
    """A pattern that the trees which a variable writes must match."""

    variable: Variable
    pattern: Pattern


class Split(NamedTuple):
    """Patterns to take a variable's place on the first's left side, and the variables that they give its right."""

    variable: Variable
    patterns: tuple[Pattern, ...]
    pieces: tuple[Variable, ...]


class Way(NamedTuple):
    """One way for the second's rules to apply. It has their outputs, or in matching pairs of a name and a part."""

    items: tuple[Any, ...] = ()
    weight: float = 1.0
    notes: tuple[Test | Split, ...] = ()


def joined(parts: Iterable[list[Way]]) -> list[Way]:
    """Return each way to take one of every part, in order. After a part with none, the later ones aren't made."""
    ways = [Way()]
    for part in parts:
        if len(ways) * len(part) > MAX_COMPOSED_RULES:
            raise Obstacle(f"would give over {MAX_COMPOSED_RULES:,} rules")
        ways = [Way(a.items + b.items, a.weight * b.weight, a.notes + b.notes) for a in ways for b in part]
        if not ways:
            break
    return ways


class Overlay:
    """Applies the second's rules to parts of one rule of the first. `name_of` renames the second's states."""

    def __init__(self, rule: TreeRule, shapes: Shapes, second: RuleIndex, name_of: Callable[[str], str]) -> None:
        self._left = rule.left
        self._shapes = shapes
        self._second = second
        self._name_of = name_of
        taken = {variable.name for variable in variables_in([rule.left])}
        self._new_names = (name for number in count(1) if (name := f"x{number}") not in taken)

    def _length(self, *parts: Pattern) -> Length:
        return self._shapes.length(parts, self._left)

    def used(self, use: Use, parts: Iterable[Pattern]) -> list[Way]:
        """Return the ways to use each tree that these parts write."""
        return joined(self._used(use, part) for part in parts if self._length(part).most)

    def _used(self, use: Use, part: Pattern) -> list[Way]:
        if isinstance(part, Variable):
            if part.state != COPY:
                return [Way((Call(part, use),))]
            if use.makes_slots:
                return [Way((Slot(part, use.constraint),))]
            return [Way((part._replace(state=use.state and self._name_of(use.state)),))]
        if use.state != COPY:
            if not self._length(part).least:
                raise Obstacle(UNKNOWN_NUMBER)
            return self._transformed(use.state, part) if isinstance(part, NodePattern) else []
        if isinstance(part, NodePattern):
            ways = self.used(use, part.children)
            return ways if use.makes_slots else _under(part, ways)
        if not use.makes_slots:
            return [Way((part,))]
        if isinstance(part, str) and not is_slot_lemma(part):
            raise Obstacle(f"makes a slot of {part}, which a rule file can't hold")
        return [Way((Slot(part.lower() if isinstance(part, str) else part.lemma, use.constraint),))]

    def _transformed(self, state: str, node: NodePattern) -> list[Way]:
        ways = []
        for rule in self._second.get((state, node.labels[0]), ()):
            try:
                for bindings, _, notes in self.matches(rule.left.children, node.children):
                    ways += joined([[Way((), rule.weight, notes)], self._written(rule.right, bindings)])
            except Obstacle as obstacle:
                obstacle.second_rule = obstacle.second_rule or rule
                raise
        return ways

    def _written(self, patterns: Sequence[Pattern], bindings: Sequence[tuple[str, Pattern]]) -> list[Way]:
        """Return the ways to write a right side of the second."""

        def ways_of(pattern: Pattern) -> list[Way]:
            if isinstance(pattern, NodePattern):
                return _under(pattern, self._written(pattern.children, bindings))
            for variable in variables_in([pattern]):
                use = Use(COPY, True, pattern.constraint) if isinstance(pattern, Slot) else Use(variable.state)
                return self.used(use, (part for name, part in bindings if name == variable.name))
            return [Way((pattern,))]

        return joined(map(ways_of, patterns))

    def matches(self, patterns: Sequence[Pattern], parts: Sequence[Pattern]) -> list[Way]:
        """Return the ways in which sister patterns of the second's left side match all that these parts write."""
        if not parts:
            return [Way()] if all(map(is_run, patterns)) else []
        part, *later_parts = parts
        if not self._length(part).most:
            return self.matches(patterns, later_parts)
        ways = []
        for first_ways, taken in self._starts(patterns, part, self._length(*later_parts)):
            if first_ways:
                ways += joined([first_ways, self.matches(patterns[taken:], later_parts)])
        return ways

    def _starts(self, patterns: Sequence[Pattern], part: Pattern, later: Length) -> Iterator[tuple[list[Way], int]]:
        """Yield the ways to match one part, each with how many patterns are then done. A run stays open."""
        if self._length(part) == ONE_TREE:
            for index, pattern in enumerate(patterns):
                yield self._matches_of_one(pattern, part), index + (not is_run(pattern))
                if not is_run(pattern):
                    return
        elif isinstance(part, Variable) and part.is_run and self._shapes.of_states[part.state] == ONE_TREE:
            if any(is_run(one) and is_run(other) for one, other in pairwise(patterns)):
                raise Obstacle("has two runs side by side, which would have to share a run of the first")
            for taken in range(len(patterns) + 1):
                if not (taken and is_run(patterns[taken - 1])):
                    is_run_next = taken < len(patterns) and is_run(patterns[taken])
                    yield self._split(part, patterns[: taken + is_run_next]), taken
        elif (
            patterns and is_run(patterns[0]) and not any(map(is_run, patterns[1:])) and len(patterns) <= later.least + 1
        ):
            yield self._matches_of_one(patterns[0], part), 0
        elif patterns or not self._length(part).least:
            raise Obstacle(UNKNOWN_NUMBER)

    def _matches_of_one(self, pattern: Pattern, part: Pattern) -> list[Way]:
        if isinstance(pattern, Variable):
            binding = Way(((pattern.name, part),))
            if isinstance(part, Variable) and pattern.labels:
                return [binding._replace(notes=(Test(part, Variable("", pattern.labels, is_run=True)),))]
            if not pattern.labels or (isinstance(part, NodePattern) and part.labels[0] in pattern.labels):
                return [binding]
            if not self._length(part).least:
                raise Obstacle(UNKNOWN_NUMBER)
            return []
        if isinstance(part, Variable):
            if part.state == COPY:
                return self._split(part, [pattern])
            if any(variables_in([pattern])):
                raise Obstacle(f"looks more than one level down, into what the state {part.state} is yet to write")
            return [Way(notes=(Test(part, pattern),))]
        if isinstance(pattern, NodePattern):
            fits = isinstance(part, NodePattern) and part.labels[0] in pattern.labels
            return self.matches(pattern.children, part.children) if fits and isinstance(part, NodePattern) else []
        return [Way()] if not isinstance(part, NodePattern) and is_word(word_of(part), pattern) else []

    def _split(self, variable: Variable, patterns: Sequence[Pattern]) -> list[Way]:
        """Return the way in which these patterns share what a variable of the first stands for."""
        if len(patterns) == 1 and is_run(patterns[0]):
            return self._matches_of_one(patterns[0], variable)
        if variable.state == COPY:
            names = {inner.name: next(self._new_names) for inner in variables_in(patterns)}
            renamed = tuple(
                with_leaves(pattern, lambda inner: inner._replace(name=names[inner.name])) for pattern in patterns
            )
            pieces = tuple(inner._replace(labels=()) for inner in variables_in(renamed))
            return [Way(tuple(zip(names, pieces, strict=True)), notes=(Split(variable, renamed, pieces),))]
        pieces = tuple(variable._replace(name=next(self._new_names), is_run=is_run(pattern)) for pattern in patterns)
        split = Split(variable, tuple(piece._replace(state=COPY) for piece in pieces), pieces)
        return joined([[Way(notes=(split,))], *map(self._matches_of_one, patterns, pieces)])


def _under(node: NodePattern, ways: list[Way]) -> list[Way]:
    return [way._replace(items=(node._replace(children=way.items),)) for way in ways]


def with_leaves(pattern: Pattern, change: Callable[[Variable], Pattern]) -> Pattern:
    """Return a pattern with another in place of each variable that is in no slot."""
    if isinstance(pattern, NodePattern):
        return pattern._replace(children=tuple(with_leaves(child, change) for child in pattern.children))
    return change(pattern) if isinstance(pattern, Variable) else pattern
