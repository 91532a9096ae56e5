"""Applying a transducer's rules to one tree, which gives a tree automaton of all the outputs.

A task is to transform one node of the input in one state. A first pass, from the root down, finds the tasks that can
arise and the rules that match in each. A second, from the words up, builds each task's outputs from those of the tasks
below it.

The outputs can be exponentially many, so they are not listed tree by tree. A state of the automaton stands for a set
of trees. A rule may write several sister trees or none, so an output is a sequence of such states.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.brackets import ROOT
from fstmorph.trees.derivations import Rule
from fstmorph.trees.transducers.matching import Bindings, InputNode, StepBudget, match_sisters
from fstmorph.trees.transducers.rules import NodePattern, Pattern, Slot, TreeRule, Variable, variables_in
from fstmorph.trees.writing import SlotWord

# The state of a variable that names none, as in `$x`: its input is copied as it is.
COPY = ""

# A transducer's rules, by their state and a label that their left side's root may have.
RuleIndex = Mapping[tuple[str, str], list[TreeRule]]
# A state of the transducer, or COPY, and the node to transform in it.
_Task = tuple[str, InputNode]


class _Match(NamedTuple):
    rule: TreeRule
    bindings: Bindings


class _Output(NamedTuple):
    """A sequence of sister trees, each given as a state of the automaton, and a factor on their weights."""

    states: tuple[int, ...]
    weight: float


def apply_rules(rules: RuleIndex, state: str, root: InputNode) -> TreeAutomaton:
    """Return a trimmed automaton of all that the rules make of the tree at `root`, starting in `state`."""
    budget = StepBudget()
    matches = _find_matches(rules, (state, root), budget)
    builder = _OutputBuilder(budget)
    for task in sorted(matches, key=_node_number):
        builder.do_task(task, matches[task])
    return builder.automaton((state, root))


def _node_number(task: _Task) -> int:
    """Return a key that sorts a task after those of the nodes below it."""
    _, node = task
    return node.number


def _find_matches(rules: RuleIndex, first_task: _Task, budget: StepBudget) -> dict[_Task, list[_Match]]:
    """Return every task that the first leads to, with the matches of its rules. A task that copies has none."""
    matches: dict[_Task, list[_Match]] = {}
    queue = [first_task]
    for task in queue:
        if task in matches:
            continue
        matches[task] = []
        state, node = task
        if state == COPY:
            queue += [(COPY, child) for child in node.children]
            continue
        for rule in rules.get((state, node.label), ()):
            for bindings in match_sisters([rule.left], [node], budget):
                matches[task].append(_Match(rule, bindings))
                for variable in variables_in(rule.right):
                    queue += [(variable.state, bound_node) for bound_node in bindings[variable.name]]
    return matches


class _OutputBuilder:
    """Builds the automaton of the outputs, a task at a time. Its states are the numbers from 0 up."""

    def __init__(self, budget: StepBudget) -> None:
        self._budget = budget
        self._rules_by_state: list[list[Rule]] = []
        self._outputs: dict[_Task, list[_Output]] = {}

    def do_task(self, task: _Task, matches: Sequence[_Match]) -> None:
        """Build a task's outputs. The tasks of the nodes below it must have been done."""
        state, node = task
        if state == COPY:
            copied_children = self._concatenate([self._outputs[COPY, child] for child in node.children], weight=1)
            self._outputs[task] = [self._new_tree(node.label, copied_children)]
        else:
            outputs = []
            for rule, bindings in matches:
                outputs += self._write_patterns(rule.right, bindings, rule.weight)
            self._outputs[task] = self._merge_single_trees(outputs)

    def automaton(self, task: _Task) -> TreeAutomaton:
        """Return the automaton of a task's outputs. Several sisters go under a ROOT, and an empty output is dropped."""
        finals: defaultdict[Hashable, float] = defaultdict(float)
        for output in self._outputs[task]:
            if not output.states:
                continue
            single_tree = output if len(output.states) == 1 else self._new_tree(ROOT, [output])
            [state] = single_tree.states
            finals[state] += single_tree.weight
        return TreeAutomaton(chain.from_iterable(self._rules_by_state), finals).trimmed()

    def _write_patterns(self, patterns: Sequence[Pattern], bindings: Bindings, weight: float) -> list[_Output]:
        """Return the outputs of a rule's right side, or of the children of a node in it."""
        parts: list[list[_Output]] = []
        for pattern in patterns:
            if isinstance(pattern, Variable):
                parts += [self._outputs[pattern.state, node] for node in bindings[pattern.name]]
            elif isinstance(pattern, NodePattern):
                parts.append(self._write_node(pattern, bindings))
            else:
                parts += [[self._new_word(word)] for word in _words_to_write(pattern, bindings)]
        return self._concatenate(parts, weight)

    def _write_node(self, pattern: NodePattern, bindings: Bindings) -> list[_Output]:
        """Return the outputs of a node of a right side. Where it is left with no children, it vanishes."""
        child_outputs = self._write_patterns(pattern.children, bindings, weight=1.0)
        with_children = [output for output in child_outputs if output.states]
        vanished = [output for output in child_outputs if not output.states]
        node = self._new_tree(pattern.labels[0], with_children)
        return [node, *vanished] if with_children else vanished

    def _concatenate(self, parts: Sequence[list[_Output]], weight: float) -> list[_Output]:
        """Return every way to join one output of each part, in order, each times `weight`."""
        joined = [_Output((), weight)]
        for part in parts:
            self._budget.spend(len(joined) * len(part))
            joined = [
                _Output(prefix.states + output.states, prefix.weight * output.weight)
                for prefix in joined
                for output in part
            ]
        return joined

    def _merge_single_trees(self, outputs: list[_Output]) -> list[_Output]:
        """Give the outputs that are one tree a single state, so that they don't multiply further up."""
        single_trees = [output for output in outputs if len(output.states) == 1]
        if len(single_trees) < 2:
            return outputs
        merged_state = len(self._rules_by_state)
        merged_rules = []
        for (state,), weight in single_trees:
            for rule in self._rules_by_state[state]:
                merged_rules.append(Rule(merged_state, rule.label, rule.children, rule.weight * weight))
        other_outputs = [output for output in outputs if len(output.states) != 1]
        return [self._add_state(merged_rules), *other_outputs]

    def _new_word(self, word: str) -> _Output:
        state = len(self._rules_by_state)
        return self._add_state([Rule(state, word)])

    def _new_tree(self, label: str, child_outputs: Sequence[_Output]) -> _Output:
        """Return the output of one node, whose children are any one of `child_outputs`."""
        state = len(self._rules_by_state)
        return self._add_state([Rule(state, label, children, weight) for children, weight in child_outputs])

    def _add_state(self, rules: list[Rule]) -> _Output:
        """Add the rules of the next free state, and return that state as an output."""
        self._budget.spend(len(rules))
        state = len(self._rules_by_state)
        self._rules_by_state.append(rules)
        return _Output((state,), 1.0)


def _words_to_write(pattern: Slot | str, bindings: Bindings) -> list[str]:
    """Return the words that a word or slot of a right side stands for. `{$x}` is a slot for each word under `$x`."""
    if isinstance(pattern, str):
        return [pattern]
    lemmas = [pattern.lemma] if isinstance(pattern.lemma, str) else _lemmas_under(bindings[pattern.lemma.name])
    return [SlotWord.of(lemma, pattern.constraint) for lemma in lemmas]


def _lemmas_under(nodes: Sequence[InputNode]) -> list[str]:
    """Return the lemmas of all the words below these nodes, from left to right."""
    lemmas = []
    for node in nodes:
        if node.children:
            lemmas += _lemmas_under(node.children)
        else:
            lemmas.append(node.lemma)
    return lemmas
