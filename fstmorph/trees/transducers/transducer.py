"""Applying a weighted extended top-down tree transducer (Graehl, Knight and May 2008) to a tree.

The outputs are a regular tree language, so they come as a tree automaton.
"""

import io
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import cast

from fstmorph.runtime.errors import GrammarError, InputError, did_you_mean
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_TREE_RULES
from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.brackets import ROOT
from fstmorph.trees.derivations import Rule
from fstmorph.trees.transducers.rules import Node, Pattern, Slot, TreeRule, Variable, read_rules, variables
from fstmorph.trees.tree import Tree
from fstmorph.trees.writing import SlotWord

RUN_STEPS = 20  # what a way to match a run counts as, since it is slow and they multiply


@dataclass(frozen=True, slots=True, eq=False)
class _Input:
    """A node of the input, or with no children a word."""

    number: int
    label: str
    children: tuple["_Input", ...]
    lemma: str = ""


Bindings = Mapping[str, Sequence[_Input]]
Forests = list[tuple[tuple[int, ...], float]]  # the ways to be a run of sisters, by their states


class TreeTransducer:
    """The first rule's state is where it starts, unless another is asked for."""

    def __init__(self, rules: Iterable[TreeRule]) -> None:
        self.rules = tuple(rules)
        self.states = tuple(dict.fromkeys(rule.state for rule in self.rules))
        self._by_root: defaultdict[tuple[str, str], list[TreeRule]] = defaultdict(list)
        for rule in self.rules:
            for label in dict.fromkeys(rule.left.labels):
                self._by_root[rule.state, label].append(rule)

    @staticmethod
    def read(source: Source, encoding: str = DEFAULT_ENCODING) -> "TreeTransducer":
        return TreeTransducer(read_rules(read_lines(source, encoding), name_of(source)))

    @staticmethod
    def parse(text: str) -> "TreeTransducer":
        return TreeTransducer.read(io.StringIO(text))

    def __repr__(self) -> str:
        return f"<TreeTransducer: {len(self.states):,} states, {len(self.rules):,} rules>"

    def __str__(self) -> str:
        return "".join(f"{rule}\n" for rule in self.rules)

    def checked(self, state: str | None) -> str:
        if (state := state or self.states[0]) not in self.states:
            choices = did_you_mean(state, self.states) or f" The first are {', '.join(self.states[:8])}."
            raise GrammarError(f"no rule has the state {state}.{choices}")
        return state

    def apply(self, tree: Tree, state: str | None = None, lemmas: Sequence[str] | None = None) -> TreeAutomaton:
        """All its outputs, each run weighted by its rules. Without `lemmas`, a word is its own, in small letters."""
        words = tree.words()
        if len(lemmas := [own.lower() for own in words] if lemmas is None else lemmas) != len(words):
            raise InputError(f"there are {len(lemmas)} lemmas for {len(words)} words.")
        inputs, numbered = list[_Input](), iter(lemmas)

        def as_input(node: Tree | str) -> _Input:
            if isinstance(node, Tree):
                children = tuple(map(as_input, node.children))
                inputs.append(_Input(len(inputs), node.label, children))
            else:
                inputs.append(_Input(len(inputs), node, (), next(numbered)))
            return inputs[-1]

        return _Application(self._by_root).outputs(self.checked(state), as_input(tree))


class _Application:
    def __init__(self, by_root: Mapping[tuple[str, str], list[TreeRule]]) -> None:
        self._by_root, self._rules, self._steps = by_root, list[list[Rule]](), 0
        self._forests: dict[tuple[str, int], Forests] = {}

    def outputs(self, state: str, root: _Input) -> TreeAutomaton:
        """First from the root down, to see which nodes are met in which states; then from the words up."""
        tasks, matches = [(state, root)], dict[tuple[str, _Input], list[tuple[TreeRule, Bindings]]]()
        for task in tasks:
            if task not in matches:
                rules = self._by_root.get((task[0], task[1].label), ()) if task[0] else ()
                matches[task] = [(rule, own) for rule in rules for own in self._matches([rule.left], [task[1]])]
                tasks += [("", child) for child in task[1].children if not task[0]]
                for rule, bound in matches[task]:
                    tasks += [(own.state, node) for own in variables(rule.right) for node in bound[own.name]]
        for own, node in sorted(matches, key=lambda task: task[1].number):
            if own:
                ways = [way for rule, bound in matches[own, node] for way in self._made(rule.right, bound, rule.weight)]
            else:
                ways = self._node(
                    node.label, self._runs([self._forests["", child.number] for child in node.children], 1)
                )
            self._forests[own, node.number] = self._united(ways)
        finals: defaultdict[Hashable, float] = defaultdict(float)
        for states, weight in self._forests[state, root.number]:
            is_tree = len(states) == 1
            for (final,), share in (
                [(states, weight)] if is_tree else self._node(ROOT, [(states, weight)] * bool(states))
            ):
                finals[final] += share
        return TreeAutomaton(chain.from_iterable(self._rules), finals).trimmed()

    def _count(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_TREE_RULES:
            raise InputError(f"the rules take over {MAX_TREE_RULES:,} steps on this tree. Give their variables labels.")

    def _matches(self, patterns: Sequence[Pattern], nodes: Sequence[_Input]) -> list[Bindings]:
        ways: list[tuple[int, Bindings]] = [(0, {})]
        for at, pattern in enumerate(patterns):
            is_last = at + 1 == len(patterns)
            ways = [
                (stop, {**bound, **more})
                for start, bound in ways
                for stop, more in self._steps_of(pattern, nodes, start)
                if not is_last or stop == len(nodes)
            ]
        return [bound for _, bound in ways]

    def _steps_of(self, pattern: Pattern, nodes: Sequence[_Input], start: int) -> Iterator[tuple[int, Bindings]]:
        self._count()
        if isinstance(pattern, Variable) and pattern.is_run:
            for stop in range(start, len(nodes) + 1):
                self._count(RUN_STEPS)
                yield stop, {pattern.name: nodes[start:stop]}
                if stop < len(nodes) and not _has_label(nodes[stop], pattern.labels):
                    break
        elif start < len(nodes):
            node = nodes[start]
            if isinstance(pattern, Variable):
                yield from [(start + 1, {pattern.name: [node]})] * _has_label(node, pattern.labels)
            elif isinstance(pattern, Node):
                found = self._matches(pattern.children, node.children) if _has_label(node, pattern.labels) else ()
                yield from ((start + 1, own) for own in found)
            elif not node.children and _is_word(node, pattern):
                yield start + 1, {}

    def _made(self, patterns: Sequence[Pattern], bound: Bindings, weight: float) -> Forests:
        parts: list[Forests] = []
        for pattern in patterns:
            if isinstance(pattern, Variable):
                parts += [self._forests[pattern.state, node.number] for node in bound[pattern.name]]
            elif isinstance(pattern, Node):
                parts.append(self._node(pattern.labels[0], self._made(pattern.children, bound, 1.0), is_word=False))
            else:
                parts += [self._node(own, [((), 1.0)]) for own in _words(pattern, bound)]
        return self._runs(parts, weight)

    def _runs(self, parts: Sequence[Forests], weight: float) -> Forests:
        runs: Forests = [((), weight)]
        for part in parts:
            self._count(len(runs) * len(part))
            runs = [((*before, *states), so_far * own) for (before, so_far), (states, own) in product(runs, part)]
        return runs

    def _node(self, label: str, runs: Forests, is_word: bool = True) -> Forests:
        """One state for a node over any of these runs. A node that is left with no children vanishes."""
        kept = [(label, *run) for run in runs if run[0] or is_word]
        return [((self._state(kept),), 1.0)] * bool(kept) + [run for run in runs if not (run[0] or is_word)]

    def _state(self, rules: Sequence[tuple[str, tuple[Hashable, ...], float]]) -> int:
        self._count(len(rules))
        self._rules.append([Rule(len(self._rules), *own) for own in rules])
        return len(self._rules) - 1

    def _united(self, ways: Forests) -> Forests:
        """Single trees share one state, so that the ways don't multiply further up."""
        singles = [(states[0], weight) for states, weight in ways if len(states) == 1]
        if len(singles) < 2:
            return ways
        state = self._state(
            [(rule.label, rule.children, rule.weight * weight) for own, weight in singles for rule in self._rules[own]]
        )
        return [((state,), 1.0), *(way for way in ways if len(way[0]) != 1)]


def _has_label(node: _Input, labels: Sequence[str]) -> bool:
    return not labels or (node.label in labels and bool(node.children))


def _is_word(node: _Input, pattern: Slot | str) -> bool:
    if isinstance(pattern, str):
        return node.label == pattern
    lemma = cast(str, pattern.lemma)
    return node.lemma != lemma[1:] if lemma[0] == "!" and lemma[1:] else node.lemma == lemma


def _words(pattern: Slot | str, bound: Bindings) -> list[str]:
    if isinstance(pattern, str):
        return [pattern]
    lemmas = [pattern.lemma] if isinstance(pattern.lemma, str) else _lemmas(bound[pattern.lemma.name])
    return [SlotWord.of(lemma, pattern.constraint) for lemma in lemmas]


def _lemmas(nodes: Sequence[_Input]) -> list[str]:
    return [lemma for node in nodes for lemma in (_lemmas(node.children) if node.children else [node.lemma])]
